#pragma once

#include "actors/framework/mail.hpp"
#include "core/model/network.hpp"
#include "store/database.hpp"
#include "store/files/state_directory.hpp"

// Each actor: what it takes beyond the requests of `requests.hpp`, and how it is started.
namespace sandbox::actors {

using namespace std::chrono_literals;
using store::Database;
using Intent = QueryJob::Intent;
using Strings = std::vector<std::string>;

class Actor;
class Runtime;

// Persistence

/// Runs `work` in one transaction, and answers once that is committed.
struct Transact {
  using Response = Done;
  std::function<void(Database&)> work;
};

using PersistenceAddress = Protocol<Transact>;

/// Starts an actor that runs transactions in the order they arrive, on a thread of its own. One actor writes.
/// Another reads through its own connection, since a write may wait long for another process.
PersistenceAddress spawn_persistence(Actor& parent, const ActorIdentity& identity, store::Access access);

// Docker client

/// Runs `work` on a worker's thread. It is for calls that need no channel.
struct UseEngine {
  using Response = Done;
  std::function<void(Backend&)> work;
};

/// Pulls the image if it is missing. Requests for one image share a pull and its progress.
struct EnsureImage {
  using Response = Done;
  std::string image;
};

/// From the worker that pulls.
struct PullProgress {
  std::string image;
  Progress progress;
};

struct CreateSandbox {
  using Response = NewSandbox;
  SandboxSpec spec;
  /// Taken if it is still fit, and otherwise replaced.
  std::shared_ptr<Spare> spare;
};

/// The open channel to the sandbox, or a new one if that has broken.
struct Connect {
  using Response = Connection;
  SandboxRef ref;
  IfStopped if_stopped = IfStopped::start;
  /// Only for those who run something in it: a passing look would cut connections off when it leaves.
  bool serves_proxy = false;
};

/// Puts the stored network in force, for the guest and for open connections. Answers false if the guest is
/// too old to change.
struct EnforceNetwork {
  using Response = bool;
  SandboxRef ref;
};

struct ReadNetworkRules {
  using Response = NetworkRules;
  std::string experiment_id;
};

/// Breaks its channels, and so frees whatever waits on a sandbox that is stalling.
struct Disconnect {
  std::string experiment_id;
};

/// Removes all that the engine holds for an experiment. Answers whether a container was among it.
struct RemoveSandbox {
  using Response = bool;
  std::string experiment_id;
  /// Its base image, if its guest may be asked to exit first. That is quicker than the engine's kill.
  std::optional<std::string> image;
};

using DockerClientAddress = Protocol<UseEngine, EnsureImage, PullProgress, CreateSandbox, Connect,
                                     EnforceNetwork, ReadNetworkRules, Disconnect, RemoveSandbox>;

/// Starts the actor that drives the `Backend` and keeps one channel per sandbox. Each call to the backend
/// gets a worker, so a slow one delays nobody else.
DockerClientAddress spawn_docker_client(Actor& parent, const ActorIdentity& identity);

// Job

/// Follows a job as it goes. Called inside the job's actor, before it answers anyone.
struct JobTap {
  std::function<void()> started;
  std::function<void(OutputStream, const std::string&)> output;
};

/// The job has a slot.
struct StartJob {};

/// If it is running, it is killed, and fails with this error.
struct EndJob {
  std::string error;
};

struct CommandOutput {
  OutputStream stream;
  std::string bytes;
};

struct CommandGap {
  OutputStream stream;
  std::int64_t bytes = 0;
};

struct CommandEnded {
  Result<CommandExit> exit;
};

struct CommandDisconnected {
  std::string reason;
};

using JobAddress =
    Protocol<StartJob, EndJob, QueryJob, CommandOutput, CommandGap, CommandEnded, CommandDisconnected>;

/// Starts the actor that owns one stored job: its deadline, its output and those who wait for it.
/// It runs the command at most once, after `StartJob`, and sends its parent `JobEnded` exactly once.
JobAddress spawn_job(Actor& parent, Experiment experiment, Job job, JobTap tap = {});

// Experiment

/// The first message to a new experiment, which is already stored and locked.
struct Provision {
  using Response = Created;
  ExperimentPlan plan;
  std::shared_ptr<store::ExperimentLock> lock;
};

struct CreationProgress {
  std::string text;
};

/// From the provisioner, within the turn that creation holds.
struct RunDuringCreation {
  using Response = Job;
  Experiment experiment;
  Job job;
  bool background = false;
};

/// Likewise.
struct StartLastingJobs {
  using Response = Done;
  Experiment experiment;
};

/// From a job, once. Answered when its result, and the transition that it causes, are committed.
/// A lasting job also sends it, unfinished, when it loses sight of the sandbox.
struct JobEnded {
  using Response = Done;
  Job job;
};

/// Answers once the sandbox is there and running, as any call would first make sure. This and the
/// next fail with EXPERIMENT_BUSY at once, rather than wait for another server.
struct Enter {
  using Response = Experiment;
  std::string experiment_id;
};

/// Like `Execute`, for a job that a run has planned.
struct RunJob {
  using Response = Job;
  std::string experiment_id;
  Job job;
  JobTap tap;
};

/// Settles any work that a dead server or actor left unfinished.
struct Recover {
  using Response = Done;
  std::string experiment_id;
};

/// Likewise, and then saves the changes without waking the sandbox.
struct SaveWork {
  using Response = Done;
  std::string experiment_id;
};

using ExperimentAddress =
    ExperimentRequests::Into<Protocol, Provision, CreationProgress, RunDuringCreation, StartLastingJobs,
                             JobEnded, Enter, RunJob, Recover, SaveWork>;

/// Starts the actor that owns one experiment's state machine, its job queue and the order of its calls.
/// All that it knows comes from the store, so a new one can always take its place.
ExperimentAddress spawn_experiment(Actor& parent, const ActorIdentity& identity);

// Run

/// The first message, which brings the caller of `run_sandbox`.
struct AttendRun {
  using Response = SubmittedRun;
};

struct SandboxFound {
  Result<Experiment> experiment;
};

/// Another run of the same identifier has ended, and may have freed the lock.
struct LineMoved {};

struct StepStarted {};

struct StepOutput {
  OutputStream stream;
  std::string bytes;
};

struct CancelRun {};

using RunAddress = Protocol<AttendRun, SandboxFound, LineMoved, StepStarted, StepOutput, CancelRun>;

/// Starts the actor that carries one run out, as a child of the run manager: it waits for the sandbox and the
/// lock, has the experiment run each command as a job, and extracts the artifacts.
RunAddress spawn_run(Actor& manager, RunPlan plan);

// Run manager

/// From a run that has waited for its lock: the sandbox as it is now, with its time to live begun anew.
struct RenewSandbox {
  using Response = Experiment;
  std::string identifier;
  std::chrono::seconds ttl;
};

/// From a run: its events are stored up to this one.
struct RunAdvanced {
  std::string run_id;
  std::int64_t last_event = 0;
};

/// From a run: answered once no other run of its identifier is extracting, so that each can build on the
/// last. The claim lasts until the run has ended.
struct ClaimExtraction {
  using Response = Done;
  std::string run_id;
};

using RunManagerAddress = RunRequests::Into<Protocol, RenewSandbox, RunAdvanced, ClaimExtraction>;

/// Starts the actor that admits runs, gets them their sandboxes, and tells those who follow them of news.
RunManagerAddress spawn_run_manager(Actor& parent, const ActorIdentity& identity);

// Registry

/// Like `CreateExperiment`, for one that is already planned.
struct Enrol {
  using Response = Created;
  ExperimentPlan plan;
};

/// Stores them all or none, and answers then. Each is then created, and has a reply of its own for that.
struct EnrolAll {
  using Response = Done;
  std::vector<std::pair<ExperimentPlan, Reply<Created>>> plans;
  /// Runs first, in the same transaction.
  std::function<void(Database&)> also;
  /// By id, for those whose lock is taken already.
  std::map<std::string, std::shared_ptr<store::ExperimentLock>> locks;
};

// In actors/spares.hpp.
class TakenSpare;

/// How many spares like this experiment's sandbox are ready.
struct CountSpares {
  using Response = std::size_t;
  Experiment model;
};

/// Gives those, and new ones for the rest.
struct TakeSpares {
  using Response = std::vector<std::shared_ptr<TakenSpare>>;
  Experiment model;
  std::size_t count = 0;
};

/// Replaces those that were taken.
struct RestockSpares {};

struct ResolveRunManager {
  using Response = RunManagerAddress;
};

/// The experiment's actor, started if need be. Whether the experiment exists is for that actor to find out.
struct Resolve {
  using Response = ExperimentAddress;
  std::string experiment_id;
};

struct ResolveJob {
  using Response = ExperimentAddress;
  std::string job_id;
};

/// From an experiment with no sandbox left. Once this is answered, no more mail is routed to it.
struct Retire {
  using Response = Done;
  std::string experiment_id;
};

/// Spawns a short-lived actor for work that belongs to no one experiment.
struct StartChild {
  std::string kind;
  std::function<void(Actor&)> body;
};

using RegistryAddress = Protocol<CreateExperiment, Enrol, EnrolAll, CountSpares, TakeSpares, RestockSpares,
                                 Resolve, ResolveJob, ResolveRunManager, Retire, StartChild>;

/// Starts the root of the tree. It admits experiments, resolves ids, and restarts the children that die.
RegistryAddress spawn_registry(Runtime& runtime);

/// Sends a request to the actor that it concerns.
template <Request R>
void route(const RegistryAddress& registry, R request, ReplyTo<R> reply) {
  auto lookup = [&] {
    if constexpr (RunRequests::kHas<R>) {
      return ResolveRunManager{};
    } else if constexpr (requires { request.job_id; }) {
      return ResolveJob{request.job_id};
    } else {
      return Resolve{request.experiment_id};
    }
  }();
  // This runs inside the registry, which keeps requests in order, and ahead of the answer to a `Retire`.
  send(registry, lookup, ReplyTo<decltype(lookup)>([request = std::move(request), reply](auto found) mutable {
         found ? send(*found, std::move(request), reply) : reply.fail(found.error());
       }));
}

}  // namespace sandbox::actors

#pragma once

#include "actors/requests/visits.hpp"
#include "core/backend/backend.hpp"
#include "core/model/report.hpp"
#include "core/policy/inheritance.hpp"
#include "project/results/output_search.hpp"

// An experiment's life, and its jobs.
namespace sandbox::actors {

struct Created {
  Experiment experiment;
  std::vector<Job> setup_jobs;
  /// What creation is doing, if it goes on.
  std::string progress;
  std::optional<Replay> replay;
};

/// Answers when the sandbox is ready, or at the caller's deadline. Cancelling destroys the experiment.
struct CreateExperiment : ExperimentWish {
  using Response = Created;
};

/// Answers when it is saved, or at the caller's deadline.
struct TakeSnapshot {
  using Response = Snapshot;
  std::string experiment_id;
  std::optional<std::string> name;
};

/// Each as `CreateExperiment` would. One that fails becomes a warning, unless all do.
struct Fork {
  using Response = std::vector<Created>;
  std::string experiment_id;
  std::vector<std::string> objectives;
};

/// Answers when the job ends, or at the caller's deadline. Cancelling kills the job.
struct Execute : JobWish {
  using Response = Job;
  std::string experiment_id;
  bool background = false;
  /// Gets the output as it comes, inside the job's actor.
  std::function<void(OutputStream, const std::string&)> on_output;
};

/// Like `Execute`, but finds the command if there is none, and reads the output.
struct RunTests : Execute {};

struct QueryJob {
  using Response = Job;
  enum class Intent {
    /// Answer now.
    status,
    /// Answer when it ends, when `wait_for` shows up, or when the time to wait is over.
    result,
    /// As `result`, and cancel the job if the caller cancels.
    attend,
    cancel,
    /// For a lasting job: answer when it listens on a port too.
    await_port,
    /// For an interactive job: type `input`, and answer with the new output, also when that goes quiet.
    exchange,
  };
  std::string job_id;
  Intent intent = Intent::status;
  std::optional<std::int64_t> wait_seconds;
  OutputQuery output;
  JobInput input;
  /// `wait_seconds` after the call reached the experiment, which sets this.
  std::optional<std::chrono::steady_clock::time_point> wait_until;
};

/// Wakes the sandbox if need be, and hands over its channel. It takes no lock, so an agent can go on working.
/// From then on this process serves the sandbox's proxy and watches its disk, as it does for a job.
struct OpenSandbox {
  using Response = std::shared_ptr<Guest>;
  std::string experiment_id;
};

struct GetReport {
  using Response = Report;
  std::string experiment_id;
};

struct Destroyed {
  Report report;
  bool already_destroyed = false;
  bool container_removed = false;
  std::int64_t jobs_cancelled = 0;
};

struct Destroy {
  using Response = Destroyed;
  std::string experiment_id;
  bool discard_changes = false;
  /// For expiry: it is refused if the experiment has been used since, or its time to live reaches that far.
  std::optional<Timestamp> unused_since;
};

/// Those that an experiment's actor takes. The registry takes `CreateExperiment`.
using ExperimentRequests =
    List<TakeSnapshot, Fork, Execute, RunTests, QueryJob, OpenSandbox, GetReport, Destroy>::Plus<Visits>;

}  // namespace sandbox::actors

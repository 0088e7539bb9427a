#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actors/run_requests.hpp"
#include "core/backend.hpp"
#include "core/merge.hpp"
#include "core/network.hpp"
#include "core/output_search.hpp"
#include "core/policy/inheritance.hpp"
#include "core/ranking.hpp"
#include "workspace/change_view.hpp"
#include "workspace/edit.hpp"
#include "workspace/file_view.hpp"

// Everything that the rest of the program can ask of the actors. Each request names its `Response`.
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

/// Creates an experiment in which another's history is repeated, and answers as `CreateExperiment` does.
struct ReplayExperiment : ReplayWish {
  using Response = Created;
  std::string original_id;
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

/// Its image goes now, or with the last sandbox that started from it.
struct RemoveSnapshot {
  using Response = Snapshot;
  std::string id;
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
  };
  std::string job_id;
  Intent intent = Intent::status;
  std::optional<std::int64_t> wait_seconds;
  OutputQuery output;
  /// `wait_seconds` after the call reached the experiment, which sets this.
  std::optional<std::chrono::steady_clock::time_point> wait_until;
};

struct ReadFile : workspace::LineRange {
  using Response = workspace::FileView;
  std::string experiment_id;
  std::string path;
};

struct Written {
  std::string absolute_path;
  std::int64_t bytes = 0;
  /// Why the file will be in no diff or patch.
  std::optional<std::string> exclusion;
};

struct WriteFile {
  using Response = Written;
  std::string experiment_id;
  std::string path;
  std::string content;
};

struct Edited {
  std::string path;
  std::int64_t replacements = 0;
  std::string diff;
};

struct EditFile : workspace::Edit {
  using Response = Edited;
  std::string experiment_id;
  std::string path;
};

struct SyncProject {
  using Response = SyncOutcome;
  std::string experiment_id;
  bool dry_run = false;
};

/// It writes only if `approved` is the digest of what it would write now. Otherwise the answer is
/// NEEDS_APPROVAL, with that digest. It does not wait for another server's jobs.
struct ApplyChanges {
  using Response = ApplyOutcome;
  std::string experiment_id;
  std::vector<std::string> paths;
  bool dry_run = false;
  /// Only ever set on a person's word.
  std::optional<std::string> approved;
};

/// Reverts the experiment's last apply that still stands, on the same terms. It needs no sandbox.
struct UndoApply {
  using Response = ApplyOutcome;
  std::string id;
  bool dry_run = false;
  std::optional<std::string> approved;
};

/// Rolls back each apply or undo that a process died in, and says what it did.
struct SettleApplies {
  using Response = std::vector<std::string>;
};

struct InspectChanges : workspace::ViewLimits {
  using Response = workspace::ChangeView;
  std::string experiment_id;
};

struct ReadPatch {
  using Response = std::string;
  std::string experiment_id;
};

/// All that `workspace::write_patch` needs.
struct FullChanges {
  ChangeSet changes;
  std::string project_prefix;
  std::vector<std::string> warnings;
  /// Keeps their contents in the state directory.
  std::shared_ptr<void> lease;
};

struct ReadChanges {
  using Response = FullChanges;
  std::string experiment_id;
};

/// Wakes the sandbox if need be, and hands over its channel. It takes no lock, so an agent can go on working.
/// From then on this process serves the sandbox's proxy and watches its disk, as it does for a job.
struct OpenSandbox {
  using Response = std::shared_ptr<Guest>;
  std::string experiment_id;
};

struct Collected {
  std::string experiment_id;
  std::vector<Artifact> artifacts;
  std::vector<std::string> skipped;
};

struct CollectArtifacts {
  using Response = Collected;
  std::string experiment_id;
  std::vector<std::string> patterns;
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

struct Compare {
  using Response = Comparison;
  std::vector<std::string> experiment_ids;
  std::map<std::string, std::string> labels;
};

struct CheckRuntime {
  using Response = Health;
};

struct Pruned {
  /// Whose sandboxes were destroyed, with their patches kept.
  std::vector<std::string> destroyed;
  /// Whose records, patches and artifacts were removed.
  std::vector<std::string> forgotten;
  std::vector<std::string> snapshots;
  std::int64_t engine_objects = 0;
  std::int64_t freed_bytes = 0;
  std::vector<std::string> warnings;
};

struct Prune {
  using Response = Pruned;
  std::chrono::milliseconds older_than{};
  bool dry_run = false;
};

// These read the store alone, so they answer whatever the experiment is doing.

/// The ids that begin with `prefix`, newest first.
struct MatchIds {
  using Response = std::vector<std::string>;
  std::string prefix;
};

/// Newest first, with the changes of the last look.
struct ListReports {
  using Response = std::vector<Report>;
  bool includes_destroyed = false;
  std::int64_t limit = 0;
};

struct ListExperiments {
  using Response = std::vector<Experiment>;
  std::optional<ExperimentStatus> status;
  std::int64_t limit = 20;
};

struct History {
  Experiment experiment;
  std::vector<Transition> transitions;
};

struct ReadHistory {
  using Response = History;
  std::string id;
};

struct ReadJobs {
  using Response = std::vector<Job>;
  std::string id;
};

struct NetworkRecord {
  Experiment experiment;
  std::vector<HostRecord> hosts;
};

struct ReadNetwork {
  using Response = NetworkRecord;
  std::string id;
};

/// Newest first.
struct ListSnapshots {
  using Response = std::vector<Snapshot>;
};

struct ReadArtifacts {
  using Response = std::vector<Artifact>;
  std::string id;
};

/// The folder on the host that holds these artifacts, if they were ever extracted or collected.
struct FindArtifacts {
  using Response = std::optional<std::string>;
  /// An identifier, or an experiment's id.
  std::string owner;
  /// A run's id, or `latest`.
  std::string run;
};

struct Census {
  std::map<ExperimentStatus, std::int64_t> experiments;
  /// Those with an identifier.
  std::int64_t live_sandboxes = 0;
  std::int64_t unfinished_runs = 0;
};

/// Counts what all servers on this state directory have stored.
struct TakeCensus {
  using Response = Census;
};

struct Subject {
  enum class Kind { experiments, experiment, runs, run, snapshots };
  Kind kind = Kind::experiments;
  /// Of the one experiment or run.
  std::string id;

  auto operator<=>(const Subject&) const = default;
};

/// For each subject, a text that changes whenever any server stores news of it.
struct ReadVersions {
  using Response = std::vector<std::string>;
  std::vector<Subject> subjects;
};

struct ActorIdentity {
  std::string id;
  std::string kind;
  std::optional<std::string> parent;
  std::int64_t restarts = 0;
};

struct ActorView {
  struct Message {
    std::string name;
    Timestamp at;
  };
  ActorIdentity identity;
  std::string state;
  /// Received, and not answered yet.
  std::int64_t pending_requests = 0;
  std::vector<std::string> children;
  std::vector<Message> recent_messages;
};

/// Asks each live actor about itself. Parents come before their children.
struct DescribeActors {
  using Response = std::vector<ActorView>;
};

}  // namespace sandbox::actors

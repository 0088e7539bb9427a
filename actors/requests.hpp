#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "core/output_search.hpp"
#include "core/policy/admission.hpp"
#include "core/ranking.hpp"
#include "workspace/change_view.hpp"
#include "workspace/file_view.hpp"

// Everything that the rest of the program can ask of the actors. Each request names its `Response`.
namespace sandbox::actors {

struct Created {
  Experiment experiment;
  std::vector<Job> setup_jobs;
  /// What creation is doing, if it goes on.
  std::string progress;
};

/// Answers when the sandbox is ready, or at the caller's deadline. Cancelling destroys the experiment.
struct CreateExperiment : ExperimentWish {
  using Response = Created;
};

/// Answers when the job ends, or at the caller's deadline. Cancelling kills the job.
struct Execute : JobWish {
  using Response = Job;
  std::string experiment_id;
  bool background = false;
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

struct InspectChanges : workspace::ViewLimits {
  using Response = workspace::ChangeView;
  std::string experiment_id;
};

struct ReadPatch {
  using Response = std::string;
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
  /// For expiry: it is refused if the experiment has been used since.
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

// These four read the store alone, so they answer whatever the experiment is doing.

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

struct ReadArtifacts {
  using Response = std::vector<Artifact>;
  std::string id;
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

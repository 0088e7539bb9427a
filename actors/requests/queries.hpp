#pragma once

#include "actors/requests/experiments.hpp"
#include "project/results/ranking.hpp"

// What belongs to no one experiment's actor. Each runs as a short-lived child of the registry, in a `perform`
// in `flows/queries.hpp`.
namespace sandbox::actors {

/// Creates an experiment in which another's history is repeated, and answers as `CreateExperiment` does.
struct ReplayExperiment : ReplayWish {
  using Response = Created;
  std::string original_id;
};

/// Its image goes now, or with the last sandbox that started from it.
struct RemoveSnapshot {
  using Response = Snapshot;
  std::string id;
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
  /// Of files in the download cache.
  std::int64_t download_bytes = 0;
  std::int64_t freed_bytes = 0;
  std::vector<std::string> warnings;
};

struct Prune {
  using Response = Pruned;
  std::chrono::milliseconds older_than{};
  bool dry_run = false;
};

/// Takes an experiment that has no sandbox out of the store.
struct Forget {
  using Response = Done;
  std::string id;
};

/// Newest first. It first saves unsaved work and asks the engine which containers are gone, but wakes no
/// sandbox, and waits a few seconds at most.
struct SurveyExperiments {
  using Response = std::vector<Report>;
  std::optional<ExperimentStatus> status;
  std::int64_t limit = 20;
  bool includes_destroyed = true;
};

/// Newest first.
struct ListSnapshots {
  using Response = std::vector<Snapshot>;
  /// The entries of the cache of environments instead, the most recently used first.
  bool of_environments = false;
};

/// The folder on the host that holds these artifacts, if they were ever extracted or collected.
struct FindArtifacts {
  using Response = std::optional<std::string>;
  /// An identifier, or an experiment's id.
  std::string owner;
  /// A run's id, or `latest`.
  std::string run;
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

using Queries = List<Compare, CheckRuntime, FindArtifacts, DescribeActors, Prune, Forget, UndoApply,
                     SettleApplies, ReplayExperiment, RemoveSnapshot, ListSnapshots, SurveyExperiments>;

}  // namespace sandbox::actors

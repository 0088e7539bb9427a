#pragma once

#include "actors/requests/experiments.hpp"
#include "core/model/network.hpp"
#include "core/model/run.hpp"
#include "store/tables/artifacts.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/hosts.hpp"
#include "store/tables/inventory.hpp"
#include "store/tables/jobs.hpp"
#include "store/tables/runs.hpp"
#include "store/tables/snapshots.hpp"

// These read the store alone, so they answer whatever an experiment is doing.
namespace sandbox::actors {

/// The ids that begin with `prefix`, newest first.
struct MatchIds {
  using Response = std::vector<std::string>;
  std::string prefix;
  Response look_up(store::Database& database) const { return store::match_ids(database, prefix); }
};

/// Newest first, with the changes of the last look.
struct ListReports {
  using Response = std::vector<Report>;
  bool includes_destroyed = false;
  Response look_up(store::Database& database) const {
    return store::list_reports(database, includes_destroyed);
  }
};

struct ListExperiments {
  using Response = std::vector<Experiment>;
  std::optional<ExperimentStatus> status;
  std::int64_t limit = 20;
  Response look_up(store::Database& database) const {
    return store::list_experiments(database, status, limit);
  }
};

struct History {
  Experiment experiment;
  std::vector<Transition> transitions;
};

struct ReadHistory {
  using Response = History;
  std::string id;
  Response look_up(store::Database& database) const {
    return {store::load_experiment(database, id), store::load_transitions(database, id)};
  }
};

struct ReadJobs {
  using Response = std::vector<Job>;
  std::string id;
  Response look_up(store::Database& database) const {
    // Official clients refuse messages over 10 MB.
    return store::load_jobs(database, store::load_experiment(database, id).id, 3 * kMiB);
  }
};

struct NetworkRecord {
  Experiment experiment;
  std::vector<HostRecord> hosts;
};

struct ReadNetwork {
  using Response = NetworkRecord;
  std::string id;
  Response look_up(store::Database& database) const {
    return {store::load_experiment(database, id), store::load_hosts(database, id)};
  }
};

/// Throws RUN_NOT_FOUND.
struct ReadRun {
  using Response = Run;
  std::string id;
  Response look_up(store::Database& database) const { return store::load_run(database, id); }
};

/// Newest first, without commands and artifacts.
struct ListRuns {
  using Response = std::vector<Run>;
  std::int64_t limit = 100;
  Response look_up(store::Database& database) const { return store::list_runs(database, limit); }
};

struct ReadArtifacts {
  using Response = std::vector<Artifact>;
  std::string id;
  Response look_up(store::Database& database) const {
    return store::load_artifacts(database, store::load_experiment(database, id).id);
  }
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
  static Response look_up(store::Database& database) {
    return {store::count_by_status(database), store::count_named(database),
            std::ssize(store::unfinished_runs(database))};
  }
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
  Response look_up(store::Database& database) const {
    using enum Subject::Kind;
    std::vector<std::string> versions;
    versions.reserve(subjects.size());
    for (const auto& [kind, id] : subjects) {
      versions.push_back(kind == experiments  ? store::version_of_experiments(database)
                         : kind == experiment ? store::version_of_experiment(database, id)
                         : kind == snapshots  ? store::version_of_snapshots(database)
                         : kind == runs       ? store::version_of_runs(database)
                                              : store::version_of_run(database, id));
    }
    return versions;
  }
};

using Lookups = List<MatchIds, ListReports, ListExperiments, ReadHistory, ReadJobs, ReadNetwork, ReadRun,
                     ListRuns, ReadArtifacts, TakeCensus, ReadVersions>;

}  // namespace sandbox::actors

#pragma once

#include "actors/requests/experiments.hpp"
#include "core/model/network.hpp"
#include "core/model/run.hpp"
#include "store/database.hpp"

// These read the store alone, so they answer whatever an experiment is doing.
namespace sandbox::actors {

/// The ids that begin with `prefix`, newest first.
struct MatchIds {
  using Response = std::vector<std::string>;
  std::string prefix;
  Response look_up(store::Database& database) const;
};

/// Newest first, with the changes of the last look.
struct ListReports {
  using Response = std::vector<Report>;
  bool includes_destroyed = false;
  Response look_up(store::Database& database) const;
};

struct ListExperiments {
  using Response = std::vector<Experiment>;
  std::optional<ExperimentStatus> status;
  std::int64_t limit = 20;
  Response look_up(store::Database& database) const;
};

struct History {
  Experiment experiment;
  std::vector<Transition> transitions;
};

struct ReadHistory {
  using Response = History;
  std::string id;
  Response look_up(store::Database& database) const;
};

struct ReadJobs {
  using Response = std::vector<Job>;
  std::string id;
  Response look_up(store::Database& database) const;
};

struct NetworkRecord {
  Experiment experiment;
  std::vector<HostRecord> hosts;
};

struct ReadNetwork {
  using Response = NetworkRecord;
  std::string id;
  Response look_up(store::Database& database) const;
};

/// Throws RUN_NOT_FOUND.
struct ReadRun {
  using Response = Run;
  std::string id;
  Response look_up(store::Database& database) const;
};

/// Newest first, without commands and artifacts.
struct ListRuns {
  using Response = std::vector<Run>;
  std::int64_t limit = 100;
  Response look_up(store::Database& database) const;
};

struct ReadArtifacts {
  using Response = std::vector<Artifact>;
  std::string id;
  Response look_up(store::Database& database) const;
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
  static Response look_up(store::Database& database);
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
  Response look_up(store::Database& database) const;
};

using Lookups = List<MatchIds, ListReports, ListExperiments, ReadHistory, ReadJobs, ReadNetwork, ReadRun,
                     ListRuns, ReadArtifacts, TakeCensus, ReadVersions>;

}  // namespace sandbox::actors

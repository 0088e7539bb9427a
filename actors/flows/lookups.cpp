#include "actors/requests/lookups.hpp"

#include "store/tables/artifacts.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/hosts.hpp"
#include "store/tables/inventory.hpp"
#include "store/tables/jobs.hpp"
#include "store/tables/runs.hpp"
#include "store/tables/snapshots.hpp"

namespace sandbox::actors {

using store::Database;

std::vector<std::string> MatchIds::look_up(Database& database) const {
  return store::match_ids(database, prefix);
}

std::vector<Report> ListReports::look_up(Database& database) const {
  return store::list_reports(database, includes_destroyed);
}

std::vector<Experiment> ListExperiments::look_up(Database& database) const {
  return store::list_experiments(database, status, limit);
}

History ReadHistory::look_up(Database& database) const {
  return {store::load_experiment(database, id), store::load_transitions(database, id)};
}

std::vector<Job> ReadJobs::look_up(Database& database) const {
  // Official clients refuse messages over 10 MB.
  return store::load_jobs(database, store::load_experiment(database, id).id, 3 * kMiB);
}

std::vector<Artifact> ReadArtifacts::look_up(Database& database) const {
  return store::load_artifacts(database, store::load_experiment(database, id).id);
}

NetworkRecord ReadNetwork::look_up(Database& database) const {
  return {store::load_experiment(database, id), store::load_hosts(database, id)};
}

Run ReadRun::look_up(Database& database) const { return store::load_run(database, id); }

std::vector<Run> ListRuns::look_up(Database& database) const { return store::list_runs(database, limit); }

Census TakeCensus::look_up(Database& database) {
  return {store::count_by_status(database), store::count_named(database),
          std::ssize(store::unfinished_runs(database))};
}

std::vector<std::string> ReadVersions::look_up(Database& database) const {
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

}  // namespace sandbox::actors

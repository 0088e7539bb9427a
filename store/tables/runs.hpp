#pragma once

#include "core/model/run.hpp"
#include "store/database.hpp"

namespace sandbox::store {

/// `owner` is the `writer_id` of the server that carries it out.
void add_run(Database& database, const Run& run, const std::string& owner, bool takes_lock);

/// Saves the run's state, the commands and artifacts that `news` has, and these events.
void save_run(Database& database, const Run& news, const std::vector<RunEvent>& events);

/// Ends a run that nobody carries out any more, unless it has ended. Returns whether it had not.
bool fail_run(Database& database, const std::string& id, const std::string& error);

/// These two throw RUN_NOT_FOUND.
Run load_run(Database& database, const std::string& id);
RunEvents load_run_events(Database& database, const std::string& id, std::int64_t after);

/// Newest first, without commands and artifacts.
std::vector<Run> list_runs(Database& database, std::int64_t limit);

/// The last run of this identifier whose artifacts were extracted, without its commands.
std::optional<Run> find_latest_extraction(Database& database, const std::string& identifier);

/// Of that run, or without an id, of the last one that has any.
std::optional<std::string> find_artifacts_folder(Database& database, const std::string& identifier,
                                                 const std::optional<std::string>& id);

struct UnfinishedRun {
  std::string id;
  std::string owner;
  /// Empty until it has a sandbox.
  std::string experiment_id;
};
std::vector<UnfinishedRun> unfinished_runs(Database& database);

/// The owner of the run that has its sandbox's lock, unless that is this run.
std::optional<std::string> lock_holder_before(Database& database, const Run& run);

/// Some of the ended runs that are too old, or the oldest beyond the most to keep. As `list_runs` has them.
std::vector<Run> runs_to_remove(Database& database, Timestamp ended_before, std::int64_t most);
/// With their jobs, and the records of their sandboxes if nothing else of those is left.
void remove_runs(Database& database, const std::vector<Run>& runs);

/// Texts that change when there is news.
std::string version_of_runs(Database& database);
std::string version_of_run(Database& database, const std::string& id);

}  // namespace sandbox::store

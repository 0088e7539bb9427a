#pragma once

#include <string>
#include <vector>

#include "core/model/report.hpp"
#include "store/database.hpp"

// Finding experiments for a person, who lists, abbreviates and prunes them.
namespace sandbox::store {

/// What `typed` may mean, newest first. A whole id wins, then the newest sandbox with that identifier, then
/// the ids that begin so, with or without `exp_`.
std::vector<std::string> match_ids(Database& database, const std::string& typed);

/// Newest first, with the changes of the last look. A failed creation counts as destroyed.
std::vector<Report> list_reports(Database& database, bool includes_destroyed);

struct Forgettable {
  std::string id;
  bool has_unapplied_changes = false;
  bool has_applies = false;
};

/// Those with no sandbox, to which nothing has happened since `time`. None has a run,
/// and none is needed by what stays: a fork, a replay under way, or a snapshot other than `snapshots_going`.
std::vector<Forgettable> forgettable_experiments(Database& database, Timestamp time,
                                                 const std::vector<std::string>& snapshots_going = {});

/// Also removes every tree that nothing refers to.
void forget_experiments(Database& database, const std::vector<std::string>& ids);

}  // namespace sandbox::store

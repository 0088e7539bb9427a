#pragma once

#include <string>
#include <vector>

#include "store/database.hpp"

// Finding experiments for a person, who lists, abbreviates and prunes them.
namespace sandbox::store {

/// What `typed` may mean, newest first. A whole id wins, then the newest sandbox with that identifier, then
/// the ids that begin so, with or without `exp_`.
std::vector<std::string> match_ids(Database& database, const std::string& typed);

}  // namespace sandbox::store

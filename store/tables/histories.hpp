#pragma once

#include "core/model/apply_record.hpp"
#include "store/database.hpp"

// What goes with git in a sandbox: packed histories, saved commits, and the branches that applies have moved.
namespace sandbox::store {

/// Empty if there is none.
StoredFiles load_history_cache(Database& database, const std::string& key);
/// With no `files`, it only notes the use.
void save_history_cache(Database& database, const std::string& key, const std::optional<StoredFiles>& files);
void forget_history_caches(Database& database, Timestamp unused_since);

/// That of its newest baseline.
StoredFiles load_history(Database& database, const std::string& experiment_id);
StoredFiles load_commits(Database& database, const std::string& experiment_id);
void save_commits(Database& database, const std::string& experiment_id, const StoredFiles& commits);

/// Gives its number.
std::int64_t add_branch_move(Database& database, const BranchMove& move);
/// The oldest first.
std::vector<BranchMove> load_branch_moves(Database& database, const std::string& experiment_id);
void forget_branch_move(Database& database, std::int64_t number);

}  // namespace sandbox::store

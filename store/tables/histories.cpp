#include "store/tables/histories.hpp"

#include <fmt/format.h>

#include "store/tables/trees.hpp"

namespace sandbox::store {
namespace {

constexpr const char* kMoveColumns =
    "experiment_id, name, from_id, to_id, commits, sandbox_head, last_edit_ns, at";
auto move_columns(auto& it) {
  return std::tie(it.experiment_id, it.name, it.from, it.to, it.commits, it.sandbox_head, it.last_edit_ns,
                  it.at);
}

}  // namespace

StoredFiles load_history_cache(Database& database, const std::string& key) {
  return database.value<StoredFiles>("SELECT files FROM history_caches WHERE key = ?", key);
}

void save_history_cache(Database& database, const std::string& key, const std::optional<StoredFiles>& files) {
  if (files) return database.run("REPLACE INTO history_caches VALUES (...)", key, *files, current_time());
  database.run("UPDATE history_caches SET used_at = ? WHERE key = ?", current_time(), key);
}

void forget_history_caches(Database& database, Timestamp unused_since) {
  database.run("DELETE FROM history_caches WHERE used_at < ?", unused_since);
}

StoredFiles load_history(Database& database, const std::string& experiment_id) {
  return database.value<StoredFiles>("SELECT history FROM baselines WHERE number = ?",
                                     baseline_number(database, experiment_id));
}

StoredFiles load_commits(Database& database, const std::string& experiment_id) {
  return database.value<StoredFiles>("SELECT commits FROM experiments WHERE id = ?", experiment_id);
}

void save_commits(Database& database, const std::string& experiment_id, const StoredFiles& commits) {
  database.run("UPDATE experiments SET commits = ? WHERE id = ?", commits, experiment_id);
}

std::int64_t add_branch_move(Database& database, const BranchMove& move) {
  return database.value<std::int64_t>(
      fmt::format("INSERT INTO branch_moves ({}) VALUES (...) RETURNING number", kMoveColumns),
      move_columns(move));
}

std::vector<BranchMove> load_branch_moves(Database& database, const std::string& experiment_id) {
  auto rows = database.query(
      fmt::format("SELECT number, {} FROM branch_moves WHERE experiment_id = ? ORDER BY number",
                  kMoveColumns),
      experiment_id);
  return rows.list<BranchMove>(
      [](auto& it) { return std::tuple_cat(std::tie(it.number), move_columns(it)); });
}

void forget_branch_move(Database& database, std::int64_t number) {
  database.run("DELETE FROM branch_moves WHERE number = ?", number);
}

}  // namespace sandbox::store

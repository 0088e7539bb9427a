#include "store/tables/environments.hpp"

#include "guest/shared/codec.hpp"
#include "store/tables/snapshots.hpp"

namespace sandbox::store {
namespace {

std::vector<std::string> select_environments(Database& database, const std::optional<std::string>& key) {
  return database.strings(
      "SELECT id FROM snapshots WHERE environment_key = ifnull(?, environment_key) AND NOT is_retired "
      "AND size_bytes NOT NULL ORDER BY used_at DESC, number DESC",
      key);
}

}  // namespace

std::optional<Snapshot> find_environment(Database& database, const std::string& key) {
  const auto ids = select_environments(database, key);
  return ids.empty() ? std::nullopt : std::optional(load_snapshot(database, ids.front()));
}

void set_read_paths(Database& database, const std::string& id, const std::vector<std::string>& paths) {
  // As bytes, since JSON cannot hold every name.
  database.run("UPDATE snapshots SET read_paths = ? WHERE id = ?", Blob{wire::encode(paths)}, id);
}

BuiltFrom load_built_from(Database& database, const std::string& id) {
  load_snapshot(database, id);
  const auto paths = database.value<std::string>("SELECT read_paths FROM snapshots WHERE id = ?", id);
  return {load_snapshot_baseline(database, id).value(), wire::decode<std::vector<std::string>>(paths)};
}

std::vector<Snapshot> list_environments(Database& database) {
  std::vector<Snapshot> environments;
  for (const auto& id : select_environments(database, std::nullopt)) {
    environments.push_back(load_snapshot(database, id));
  }
  return environments;
}

void trim_environments(Database& database, std::int64_t most_bytes) {
  auto room = most_bytes;
  for (const auto& it : list_environments(database)) {
    const auto size = it.size_bytes.value();
    // One that could never fit must not push the others out.
    if (size <= most_bytes) room -= size;
    if (size > most_bytes || room < 0) retire_snapshot(database, it.id);
  }
}

std::optional<Timestamp> last_install(Database& database, const std::string& experiment_id,
                                      bool (*is_install)(const std::string& command)) {
  auto rows = database.query(
      "WITH RECURSIVE line(id, last_job) AS (SELECT ?, NULL UNION ALL SELECT parent_id, parent_job FROM "
      "experiments "
      "JOIN line USING (id) WHERE parent_id NOT NULL) "
      "SELECT command, started_at + duration_ms FROM jobs JOIN line ON experiment_id = line.id "
      "WHERE number <= ifnull(last_job, number) AND exit_code = 0 AND kind != 'environment' ORDER BY "
      "started_at DESC",
      experiment_id);
  while (rows.next()) {
    if (is_install(rows.get<std::string>())) return rows.get<Timestamp>();
  }
  return std::nullopt;
}

}  // namespace sandbox::store

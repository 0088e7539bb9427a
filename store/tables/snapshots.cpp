#include "store/tables/snapshots.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "store/tables/applies.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::store {
namespace {

bool are_namesakes(const Snapshot& one, const Snapshot& other) {
  return one.name && one.name == other.name && one.source.project_path == other.source.project_path;
}

Error snapshot_not_found(const std::string& wanted, const std::string& advice) {
  const auto shown = abbreviate(wanted, 100);
  return {ErrorCode::snapshot_not_found,
          fmt::format("There is no snapshot '{}'{}", shown, advice),
          {{"snapshot", shown}}};
}

std::string describe(const std::vector<Snapshot>& snapshots) {
  std::vector<std::string> items;
  items.reserve(snapshots.size());
  for (const auto& it : snapshots) {
    items.push_back(fmt::format("{} ({}of {})", it.id, it.name ? "'" + *it.name + "' " : "",
                                it.source.project_path.value_or("no project")));
  }
  return join(items, ", ");
}

}  // namespace

void add_snapshot(Database& database, const Snapshot& snapshot, std::int64_t most) {
  auto others = list_snapshots(database);
  std::erase_if(others, [&](const Snapshot& other) { return are_namesakes(other, snapshot); });
  if (!snapshot.is_retired && !snapshot.environment_key && std::ssize(others) >= most) {
    throw Error(
        ErrorCode::capacity_exceeded,
        fmt::format(
            "The limit is {}. Replace one of this project's by using its name, which sandbox://snapshots "
            "has, or ask the user to remove one with `sandbox-mcp rm`.",
            counted(most, "snapshot")),
        {{"live", std::ssize(others)}, {"limit", most}});
  }
  database.run(
      "INSERT INTO snapshots (experiment_id, id, name, is_retired, created_at, used_at, baseline, last_job, "
      "last_write, environment_key, kept_running) "
      "VALUES (?1, ?2, ?3, ?4, ?5, ?5, nullif(?6, 0), "
      "(SELECT ifnull(max(number), 0) FROM jobs WHERE experiment_id = ?1), "
      "(SELECT ifnull(max(number), 0) FROM file_writes WHERE experiment_id = ?1), ?7, "
      "(SELECT json_group_array(id) FROM (SELECT id FROM jobs WHERE experiment_id = ?1 AND kind = "
      "'keep_running' AND status IN ('PENDING', 'RUNNING') ORDER BY number)))",
      snapshot.source.id, snapshot.id, snapshot.name, snapshot.is_retired, snapshot.created_at,
      baseline_number(database, snapshot.source.id), snapshot.environment_key);
  save_snapshot_merge_bases(database, snapshot.id, snapshot.source.id);
}

void complete_snapshot(Database& database, const std::string& id, SavedSnapshot saved,
                       const std::string& untouched) {
  const auto snapshot = load_snapshot(database, id);
  for (const auto& other : list_snapshots(database)) {
    if (other.id == id || !other.size_bytes || !are_namesakes(other, snapshot)) continue;
    retire_snapshot(database, other.id);
    saved.warnings.push_back(fmt::format("It replaces {}, which had this name.", other.id));
  }
  database.run("UPDATE snapshots SET size_bytes = ?, warnings = ?, untouched = ? WHERE id = ?",
               saved.size_bytes, saved.warnings, Blob{untouched}, id);
}

void mark_imageless(Database& database, const std::string& id,
                    const std::optional<std::string>& image_snapshot) {
  database.run("UPDATE snapshots SET has_image = 0, stands_on = ? WHERE id = ?", image_snapshot, id);
}

std::optional<std::string> image_snapshot_of(Database& database, const std::string& experiment_id) {
  return database.value<std::optional<std::string>>(
      "SELECT iif(has_image, id, stands_on) FROM snapshots WHERE id = (SELECT snapshot_id FROM experiments "
      "WHERE id = ?)",
      experiment_id);
}

std::int64_t count_inherited_bytes(Database& database, const std::string& experiment_id) {
  return database.value<std::int64_t>(
      "SELECT size_bytes FROM snapshots WHERE NOT has_image AND id = (SELECT snapshot_id FROM experiments "
      "WHERE id = ?)",
      experiment_id);
}

void fail_snapshot(Database& database, const std::string& id, const std::string& error) {
  database.run("UPDATE snapshots SET error = ?, is_retired = 1 WHERE id = ?", error, id);
}

void link_to_snapshot(Database& database, const Experiment& experiment) {
  // It may have gone since the experiment was planned. An environment is then built anew.
  if (experiment.parent_id) load_snapshot(database, experiment.snapshot_id.value());
  database.run("UPDATE snapshots SET used_at = ? WHERE id = ?", experiment.created_at,
               experiment.snapshot_id);
  if (!experiment.parent_id) return;
  database.run(
      "UPDATE experiments SET (parent_job, parent_write) = (SELECT last_job, last_write FROM snapshots WHERE "
      "snapshots.id = snapshot_id) WHERE id = ?",
      experiment.id);
}

Snapshot load_snapshot(Database& database, const std::string& id) {
  auto row = database.query(
      "SELECT name, is_retired, size_bytes, error, created_at, used_at, warnings, environment_key, "
      "experiment_id FROM "
      "snapshots WHERE id = ?",
      id);
  if (!row.next()) throw snapshot_not_found(id, ". sandbox://snapshots lists those there are.");
  Snapshot it{.id = id};
  row.read(it.name, it.is_retired, it.size_bytes, it.error, it.created_at, it.used_at, it.warnings,
           it.environment_key);
  it.source = load_experiment(database, row.get<std::string>());
  return it;
}

Snapshot find_snapshot(Database& database, const std::string& id_or_name,
                       const std::optional<std::string>& project_path) {
  const auto all = list_snapshots(database);
  std::vector<Snapshot> named;
  for (const auto& it : all) {
    if (it.id == id_or_name) return it;
    if (it.name != id_or_name || (project_path && it.source.project_path != project_path)) continue;
    // A newer one that is being saved is about to replace this one.
    if (std::ranges::none_of(named, std::bind_front(are_namesakes, it))) named.push_back(it);
  }
  if (named.size() == 1) return named.front();
  if (!named.empty()) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("Several projects have a snapshot of that name: {}. Give its id, or the project_path.",
                    describe(named)),
        {{"argument", "from_snapshot"}});
  }
  throw snapshot_not_found(
      id_or_name,
      fmt::format("{}; it may have expired. {}", project_path ? " of " + *project_path : "",
                  all.empty() ? "Make one with snapshot_experiment."
                              : "Make one with snapshot_experiment, or use one of: " + describe(all) + "."));
}

bool has_snapshot(Database& database, const std::string& id) {
  return database.value<bool>("SELECT 1 FROM snapshots WHERE id = ?", id);
}

std::vector<Snapshot> list_snapshots(Database& database) {
  std::vector<Snapshot> snapshots;
  for (const auto& id : database.strings("SELECT id FROM snapshots WHERE NOT is_retired AND environment_key "
                                         "IS NULL ORDER BY number DESC")) {
    snapshots.push_back(load_snapshot(database, id));
  }
  return snapshots;
}

std::string version_of_snapshots(Database& database) {
  return database.value<std::string>(
      "SELECT group_concat(printf('%s %d %s', id, used_at, size_bytes)) FROM snapshots WHERE NOT is_retired "
      "AND environment_key IS NULL");
}

std::optional<Baseline> load_snapshot_baseline(Database& database, const std::string& id) {
  auto baseline = load_baseline(
      database, database.value<std::int64_t>("SELECT baseline FROM snapshots WHERE id = ?", id));
  if (!baseline) return std::nullopt;
  const auto untouched = database.value<std::string>("SELECT untouched FROM snapshots WHERE id = ?", id);
  for (std::size_t index = 0; index < baseline->entries.size(); ++index) {
    baseline->entries[index].version.stamp = untouched.at(index) != 0 ? 1 : 0;
  }
  return baseline;
}

std::vector<std::string> snapshots_unused_since(Database& database, Timestamp time) {
  return database.strings(
      "SELECT id FROM snapshots WHERE NOT is_retired AND size_bytes NOT NULL AND used_at < ?", time);
}

void retire_snapshot(Database& database, const std::string& id) {
  database.run("UPDATE snapshots SET is_retired = 1 WHERE id = ?", id);
}

bool is_snapshot_in_use(Database& database, const std::string& id) {
  return database.value<bool>(
      fmt::format("SELECT 1 FROM experiments WHERE snapshot_id IN (SELECT ?1 UNION ALL SELECT id FROM "
                  "snapshots WHERE stands_on = ?1) AND {}",
                  kHoldsSandbox),
      id);
}

std::vector<std::string> spent_snapshots(Database& database) {
  auto ids = database.strings(
      "SELECT id FROM snapshots WHERE is_retired OR size_bytes IS NULL ORDER BY number DESC");
  std::erase_if(ids, [&](const std::string& id) { return is_snapshot_in_use(database, id); });
  return ids;
}

bool forget_if_spent(Database& database, const std::string& id) {
  return !is_snapshot_in_use(database, id) &&
         database.value<bool>(
             "DELETE FROM snapshots WHERE id = ? AND (is_retired OR size_bytes IS NULL) RETURNING 1", id);
}

}  // namespace sandbox::store

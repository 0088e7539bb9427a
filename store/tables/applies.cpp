#include "store/tables/applies.hpp"

#include <fmt/format.h>

#include "store/tables/trees.hpp"

namespace sandbox::store {
namespace {

std::vector<ApplyRecord> load_applies(Database& database, const std::string& condition,
                                      const std::string& value) {
  std::vector<ApplyRecord> records;
  auto rows = database.query(
      "SELECT applies.number, applies.id, experiment_id, project_path, state, undoes, is_synced, at FROM "
      "applies "
      "CROSS JOIN experiments ON experiments.id = experiment_id WHERE " +
          condition,
      value);
  while (rows.next()) {
    auto steps = database.query(
        "SELECT moves_base, path, from_kind, from_permissions, from_size, from_digest, to_kind, "
        "to_permissions, to_size, to_digest FROM apply_steps WHERE apply = ? ORDER BY moves_base, position",
        rows.get<std::int64_t>());
    auto& it = records.emplace_back();
    rows.read(it.id, it.experiment_id, it.project_path, it.state, it.undoes, it.is_synced, it.at);
    while (steps.next()) {
      auto& list = steps.get<bool>() ? it.base_moves : it.steps;
      list.push_back({steps.get<std::string>(), read_version(steps), read_version(steps)});
    }
  }
  return records;
}

/// The copies that inherited what an apply did must learn that the host no longer has it.
void move_inherited_bases(Database& database, const ApplyRecord& undo) {
  for (const auto* table : {"merge_bases", "snapshot_merge_bases"}) {
    if (!database.value<bool>(fmt::format("SELECT 1 FROM {} WHERE applied_by = ?", table),
                              undo.experiment_id))
      continue;
    const auto sql = fmt::format(
        "UPDATE {} SET (kind, permissions, size, digest) = (?4, ?5, ?6, ?7) WHERE applied_by = ?1 AND path = "
        "?2 AND digest = ?3",
        table);
    for (const auto& move : undo.base_moves) {
      database.run(sql, undo.experiment_id, move.path, move.from ? move.from->digest : "",
                   version_columns(move.to));
    }
  }
}

}  // namespace

void add_apply(Database& database, const ApplyRecord& record) {
  const auto number = database.value<std::int64_t>(
      "INSERT INTO applies (id, experiment_id, state, undoes, at) VALUES (...) RETURNING number", record.id,
      record.experiment_id, record.state, record.undoes, current_time());
  for (const bool moves_base : {false, true}) {
    int position = 0;
    for (const auto& step : moves_base ? record.base_moves : record.steps) {
      database.run("INSERT INTO apply_steps VALUES (...)", number, moves_base, position++, step.path,
                   version_columns(step.from), version_columns(step.to));
    }
  }
}

void set_apply_state(Database& database, const std::string& id, ApplyState state) {
  database.run("UPDATE applies SET state = ? WHERE id = ?", state, id);
}

void commit_apply(Database& database, const ApplyRecord& record) {
  set_apply_state(database, record.id, ApplyState::clearing);
  const auto baseline = baseline_number(database, record.experiment_id);
  for (const auto& move : record.base_moves) {
    database.run("REPLACE INTO merge_bases (baseline, path, kind, permissions, size, digest) VALUES (...)",
                 baseline, move.path, version_columns(move.to));
  }
  if (!record.undoes) return;
  move_inherited_bases(database, record);
  forget_apply(database, *record.undoes);
}

void close_apply(Database& database, const ApplyRecord& record) {
  record.undoes ? forget_apply(database, record.id)
                : set_apply_state(database, record.id, ApplyState::applied);
}

void forget_apply(Database& database, const std::string& id) {
  database.run("DELETE FROM applies WHERE id = ?", id);
}

std::optional<ApplyRecord> find_last_apply(Database& database, const std::string& experiment_id) {
  return first_of(load_applies(database,
                               "experiment_id = ? AND state = 'applied' ORDER BY applies.number DESC LIMIT 1",
                               experiment_id));
}

bool has_unsettled_applies(Database& database) {
  return database.value<bool>("SELECT 1 FROM applies WHERE state != 'applied'");
}

std::vector<ApplyRecord> load_unsettled_applies(Database& database) {
  return load_applies(database, "state != ? ORDER BY applies.number DESC", name_of(ApplyState::applied));
}

bool has_unapplied_changes(Database& database, const std::string& id) {
  const bool is_on_branch = database.value<bool>(
      "SELECT 1 FROM branch_moves WHERE experiment_id = ? AND last_edit_ns = "
      "(SELECT last_edit_ns FROM baselines WHERE number = ?)",
      id, baseline_number(database, id));
  if (is_on_branch) return false;
  return database.value<bool>(
      "WITH old AS (SELECT path, kind, digest, permissions & 64 FROM baseline_files WHERE baseline = ?1 "
      "AND kind IN ('file', 'link')), "
      "new AS (SELECT path, kind, digest, permissions & 64 FROM patch_files WHERE baseline = ?1 UNION ALL "
      "SELECT path, kind, digest, permissions & 64 FROM side_files WHERE baseline = ?1 AND (is_owed OR "
      "path IN (SELECT path FROM merge_bases WHERE baseline = ?1 AND kind NOT NULL))), "
      "base AS (SELECT path, kind, digest, permissions & 64 FROM merge_bases WHERE baseline = ?1) "
      "SELECT EXISTS (SELECT * FROM new EXCEPT SELECT * FROM base) OR EXISTS (SELECT * FROM base WHERE path "
      "NOT IN (SELECT path FROM new) AND (kind NOT NULL OR path IN (SELECT path FROM old)) EXCEPT SELECT * "
      "FROM old)",
      baseline_number(database, id));
}

MergeBases load_merge_bases(Database& database, std::int64_t baseline) {
  MergeBases bases;
  auto rows = database.query(
      "SELECT path, kind, permissions, size, digest FROM merge_bases WHERE baseline = ?", baseline);
  while (rows.next()) {
    const auto path = rows.get<std::string>();
    bases[path] = read_version(rows);
  }
  return bases;
}

void copy_merge_bases(Database& database, std::int64_t baseline, const std::string& experiment_id) {
  database.run(
      "REPLACE INTO merge_bases (baseline, path, kind, permissions, size, digest) "
      "SELECT ?, path, kind, permissions, size, digest FROM merge_bases WHERE baseline = ?",
      baseline_number(database, experiment_id), baseline);
}

void save_snapshot_merge_bases(Database& database, const std::string& snapshot_id,
                               const std::string& source_id) {
  database.run(
      "INSERT INTO snapshot_merge_bases SELECT ?, path, kind, permissions, size, digest, ifnull(applied_by, "
      "?) "
      "FROM merge_bases WHERE baseline = ?",
      snapshot_id, source_id, baseline_number(database, source_id));
}

void inherit_merge_bases(Database& database, const std::string& snapshot_id,
                         const std::string& experiment_id) {
  database.run(
      "INSERT INTO merge_bases (baseline, path, kind, permissions, size, digest, applied_by) "
      "SELECT ?, path, kind, permissions, size, digest, applied_by FROM snapshot_merge_bases WHERE snapshot "
      "= ?",
      baseline_number(database, experiment_id), snapshot_id);
}

}  // namespace sandbox::store

#include "store/tables/file_writes.hpp"

#include "store/tables/trees.hpp"

namespace sandbox::store {

void add_file_write(Database& database, const std::string& experiment_id, const std::string& path,
                    std::string_view content, Timestamp began_at) {
  database.run(
      "INSERT INTO file_writes (experiment_id, after_job, path, at, kind, content) "
      "VALUES (?1, (SELECT max(number) FROM jobs WHERE experiment_id = ?1), ?2, ?3, 'write', ?4)",
      experiment_id, path, began_at, Blob{content});
}

void add_file_edit(Database& database, const std::string& experiment_id, const std::string& path,
                   std::string_view old_text, std::string_view new_text, bool replace_all,
                   Timestamp began_at) {
  add_file_write(database, experiment_id, path, new_text, began_at);
  database.run(
      "UPDATE file_writes SET kind = 'edit', old_text = ?, replace_all = ? WHERE number = "
      "last_insert_rowid()",
      Blob{old_text}, replace_all);
}

void record_sync(Database& database, StepKind kind, const Baseline& baseline, const ChangeSet& changes,
                 const SyncOutcome& outcome) {
  const auto& id = outcome.experiment_id;
  const auto old = baseline_number(database, id);
  forget_stamps(database, id);
  save_changes(database, id, {});
  add_baseline(database, id, baseline);
  save_changes(database, id, changes);
  database.run("UPDATE applies SET is_synced = 1 WHERE experiment_id = ?", id);
  database.run(
      "INSERT INTO file_writes (experiment_id, after_job, path, at, kind, content, from_baseline, "
      "to_baseline, files_synced) SELECT ?1, (SELECT max(number) FROM jobs WHERE experiment_id = ?1), '', "
      "?2, ?3, ?4, ?5, number, ?7 FROM baselines WHERE number = ?6 "
      "AND (?7 > 0 OR (tree, history) != (SELECT tree, history FROM baselines WHERE number = ?5))",
      id, outcome.began_at, kind, Blob{join(outcome.deleted, std::string_view("\0", 1))}, old,
      baseline_number(database, id), outcome.updated.size() + outcome.deleted.size());
}

}  // namespace sandbox::store

#include "store/tables/saved_work.hpp"

#include "store/tables/trees.hpp"

namespace sandbox::store {

Coverage load_coverage(Database& database, const std::string& experiment_id) {
  Coverage coverage{.began_at = current_time(), .baseline = baseline_number(database, experiment_id)};
  auto row = database.query(
      "SELECT ifnull((SELECT min(number) - 1 FROM jobs INDEXED BY unfinished_jobs WHERE experiment_id = ?1 "
      "AND "
      "status IN ('PENDING', 'RUNNING') AND NOT is_lasting), (SELECT max(number) FROM jobs WHERE "
      "experiment_id = ?1)), (SELECT max(number) FROM file_writes WHERE experiment_id = ?1)",
      experiment_id);
  row.next();
  row.read(coverage.job, coverage.write);
  return coverage;
}

void save_look(Database& database, const std::string& experiment_id, const Coverage& coverage,
               const ChangeSet& changes) {
  save_changes(database, experiment_id, changes);
  database.run("UPDATE experiments SET saved_at = ?, saved_job = ?, saved_write = ? WHERE id = ?",
               coverage.began_at, coverage.job, coverage.write, experiment_id);
}

bool is_look_overtaken(Database& database, const std::string& experiment_id, const Coverage& coverage) {
  // A time in the future only says that the clock was set back.
  return baseline_number(database, experiment_id) != coverage.baseline ||
         database.value<bool>(
             "SELECT 1 FROM experiments WHERE id = ? AND (status = 'DESTROYED' OR destroy_step NOT NULL OR "
             "loss_note NOT NULL OR (saved_at > ? AND saved_at <= ?))",
             experiment_id, coverage.began_at, current_time());
}

UnsavedSteps count_unsaved_steps(Database& database, const std::string& experiment_id) {
  // A sync, which is the write that names baselines, saves the changes itself.
  auto row = database.query(
      "SELECT (SELECT count(*) FROM jobs WHERE experiment_id = it.id AND number > it.saved_job AND kind != "
      "'entrypoint'), (SELECT count(*) FROM file_writes WHERE experiment_id = it.id AND number > "
      "it.saved_write "
      "AND to_baseline IS NULL), saved_at IS NULL AND snapshot_id NOT NULL FROM experiments AS it WHERE id = "
      "?",
      experiment_id);
  UnsavedSteps steps;
  if (row.next()) row.read(steps.commands, steps.writes, steps.has_inherited);
  return steps;
}

void note_loss(Database& database, const std::string& experiment_id, const Loss& loss) {
  database.run("UPDATE experiments SET loss_note = ?, lacks_work = ? WHERE id = ?", loss.note,
               loss.lacks_work, experiment_id);
}

}  // namespace sandbox::store

#include "store/tables/reports.hpp"

#include "store/tables/applies.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/replays.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::store {

Report load_report(Database& database, const std::string& experiment_id, const ChangeSet& changes) {
  Report report{.experiment = load_experiment(database, experiment_id)};
  if (report.experiment.sandbox) report.changes = stats_of(changes);

  auto totals = database.query(
      "SELECT count(*), sum(failed), sum(duration_ms), sum(iif(failed AND kind != 'test', duration_ms, 0)), "
      "sum(cpu_ms), max(peak_memory_bytes) FROM (SELECT kind, duration_ms, cpu_ms, peak_memory_bytes, "
      "status IN ('FAILED', 'TIMEOUT') OR ifnull(exit_code, 0) != 0 AS failed FROM jobs "
      "WHERE experiment_id = ? AND NOT is_lasting AND kind != 'environment')",
      experiment_id);
  totals.next();
  totals.read(report.commands_run, report.failed_commands, report.job_time_ms, report.failed_command_time_ms,
              report.usage.cpu_ms, report.usage.peak_memory_bytes);

  report.last_exit_code = database.value<std::optional<int>>(
      "SELECT exit_code FROM jobs WHERE experiment_id = ? AND status NOT IN ('PENDING', 'RUNNING') "
      "AND NOT is_lasting AND kind != 'environment' ORDER BY number DESC LIMIT 1",
      experiment_id);
  report.artifacts =
      database.value<std::int64_t>("SELECT count(*) FROM artifacts WHERE experiment_id = ?", experiment_id);

  report.is_applied = database.value<bool>(
      "SELECT 1 FROM applies WHERE experiment_id = ?1 AND undoes IS NULL AND state IN ('clearing', "
      "'applied') "
      "UNION ALL SELECT 1 FROM branch_moves WHERE experiment_id = ?1",
      experiment_id);
  const auto& loss = report.experiment.loss;
  report.is_partly_applied =
      report.is_applied && ((loss && loss->lacks_work) || has_unapplied_changes(database, experiment_id));

  report.replay = load_replay(database, report.experiment);

  auto last_tests = database.query(
      "SELECT test_summary, exit_code, command, ended_at_sandbox_ns, EXISTS (SELECT 1 FROM file_writes WHERE "
      "experiment_id = ?1 AND after_job >= jobs.number AND files_synced > 0) FROM jobs WHERE experiment_id = "
      "?1 AND test_summary IS NOT NULL ORDER BY number DESC LIMIT 1",
      experiment_id);
  if (last_tests.next()) {
    last_tests.read(report.test_summary, report.test_exit_code, report.test_command);
    const auto tested_at_ns = last_tests.get<std::optional<std::int64_t>>();
    const bool was_synced_since = last_tests.get<bool>();
    report.edited_since_tests = was_synced_since || (tested_at_ns && changes.last_edit_ns > *tested_at_ns);
  }
  return report;
}

Report load_last_report(Database& database, const std::string& experiment_id) {
  return load_report(database, experiment_id, load_changes(database, experiment_id));
}

}  // namespace sandbox::store

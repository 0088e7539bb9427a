#include "store/tables/test_runs.hpp"

namespace sandbox::store {

std::vector<Job> load_test_runs(Database& database, const std::string& experiment_id) {
  // Beside max(), SQLite takes the other columns from the row that has it.
  auto rows = database.query(
      "WITH RECURSIVE lineage (id, last_job) AS (SELECT ?, NULL UNION SELECT parent_id, parent_job FROM "
      "experiments JOIN lineage USING (id) WHERE parent_id IS NOT NULL) "
      "SELECT command, workdir, test_summary, max(number) AS latest FROM lineage JOIN jobs ON experiment_id "
      "= "
      "lineage.id WHERE number <= ifnull(last_job, number) AND status = 'COMPLETED' AND test_summary IS NOT "
      "NULL "
      "GROUP BY command, workdir, json_extract(test_summary, '$.total') ORDER BY latest DESC LIMIT 200",
      experiment_id);
  return rows.list<Job>([](auto& it) { return std::tie(it.command, it.workdir, it.test_summary); });
}

std::vector<std::int64_t> load_test_run_ends(Database& database, const std::string& experiment_id) {
  auto rows = database.query(
      "WITH RECURSIVE line(id, last_job) AS (SELECT ?, NULL UNION ALL SELECT parent_id, parent_job FROM "
      "experiments JOIN line USING (id) WHERE parent_id NOT NULL) "
      "SELECT ended_at_sandbox_ns FROM jobs JOIN line ON experiment_id = line.id "
      "WHERE number <= ifnull(last_job, number) AND ended_at_sandbox_ns NOT NULL",
      experiment_id);
  return rows.list<std::int64_t>();
}

std::optional<Timestamp> first_command_start(Database& database, const std::string& experiment_id) {
  auto rows = database.query(
      "WITH RECURSIVE line(id) AS (SELECT ? UNION ALL SELECT parent_id FROM experiments JOIN line USING (id) "
      "WHERE parent_id NOT NULL) "
      "SELECT started_at FROM jobs JOIN line ON experiment_id = line.id "
      "WHERE kind IN ('command', 'interactive', 'keep_running', 'test') AND started_at NOT NULL ORDER BY "
      "started_at LIMIT 1",
      experiment_id);
  return rows.next() ? std::optional(rows.get<Timestamp>()) : std::nullopt;
}

}  // namespace sandbox::store

#include "store/tables/jobs.hpp"

#include <algorithm>

#include "core/base/byte_size.hpp"
#include "store/tables/json_columns.hpp"

namespace sandbox::store {
namespace {

std::string select_jobs(std::string_view clause) {
  return std::string(
             "SELECT id, experiment_id, kind, command, workdir, user, timeout_seconds, runner, created_at, "
             "status, started_at, duration_ms, ended_at_sandbox_ns, exit_code, oom_killed, error, hint, "
             "stdout_bytes, stderr_bytes, stdout_head, stdout_tail, stderr_head, stderr_tail, cpu_ms, "
             "peak_memory_bytes, argv, warnings, test_summary FROM jobs ")
      .append(clause);
}

Job read_job(Statement& row) {
  Job it;
  std::optional<std::int64_t> cpu_ms;
  std::int64_t peak_memory_bytes = 0;
  row.read(it.id, it.experiment_id, it.kind, it.command, it.workdir, it.user, it.timeout_seconds, it.runner,
           it.created_at, it.status, it.started_at, it.duration_ms, it.ended_at_sandbox_ns, it.exit_code,
           it.oom_killed, it.error, it.hint, it.out.total_bytes, it.err.total_bytes, it.out.head, it.out.tail,
           it.err.head, it.err.tail, cpu_ms, peak_memory_bytes);
  if (cpu_ms) it.usage = Usage{*cpu_ms, peak_memory_bytes};
  it.argv = strings_from(row.get<std::string>());
  it.warnings = strings_from(row.get<std::string>());
  it.test_summary = test_summary_from(row.get<std::optional<std::string>>());
  return it;
}

}  // namespace

void add_job(Database& database, const Job& job) {
  database.run(
      "INSERT INTO jobs (id, experiment_id, kind, command, argv, workdir, user, input, timeout_seconds, "
      "runner, created_at, status, warnings) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      job.id, job.experiment_id, job.kind, job.command, to_column(job.argv), job.workdir, job.user,
      Blob{job.input}, job.timeout_seconds, job.runner, job.created_at, job.status, to_column(job.warnings));
}

void update_job(Database& database, const Job& job) {
  const auto usage = [&](std::int64_t Usage::* part) {
    return job.usage ? std::optional(*job.usage.*part) : std::nullopt;
  };
  database.run(
      "UPDATE jobs SET status = ?, started_at = ?, duration_ms = ?, ended_at_sandbox_ns = ?, exit_code = ?, "
      "oom_killed = ?, cpu_ms = ?, peak_memory_bytes = ?, test_summary = ?, error = ?, hint = ?, "
      "warnings = ?, stdout_bytes = ?, stderr_bytes = ?, stdout_head = ?, stdout_tail = ?, stderr_head = ?, "
      "stderr_tail = ? WHERE id = ? AND status IN ('PENDING', 'RUNNING')",
      job.status, job.started_at, job.duration_ms, job.ended_at_sandbox_ns, job.exit_code, job.oom_killed,
      usage(&Usage::cpu_ms), usage(&Usage::peak_memory_bytes), to_column(job.test_summary), job.error,
      job.hint, to_column(job.warnings), job.out.total_bytes, job.err.total_bytes, Blob{job.out.head},
      Blob{job.out.tail}, Blob{job.err.head}, Blob{job.err.tail}, job.id);
}

Job load_job(Database& database, const std::string& id) {
  auto rows = database.query(select_jobs("WHERE id = ?"), id);
  if (!rows.next()) throw job_not_found(id);
  return read_job(rows);
}

std::string experiment_of_job(Database& database, const std::string& id) {
  auto experiment_id = database.value<std::string>("SELECT experiment_id FROM jobs WHERE id = ?", id);
  if (experiment_id.empty()) throw job_not_found(id);
  return experiment_id;
}

std::vector<Job> load_jobs(Database& database, const std::string& experiment_id, std::int64_t output_budget) {
  std::vector<Job> jobs;
  auto rows = database.query(select_jobs("WHERE experiment_id = ? ORDER BY number DESC"), experiment_id);
  while (rows.next()) {
    auto& job = jobs.emplace_back(read_job(rows));
    for (auto* output : {&job.out, &job.err}) {
      if (output_budget <= 0) output->shrink_to(2 * kKiB);
      output->head.shrink_to_fit();
      output->tail.shrink_to_fit();
      output_budget -= std::ssize(output->head) + std::ssize(output->tail);
    }
  }
  std::ranges::reverse(jobs);
  return jobs;
}

bool has_unfinished_jobs(Database& database, const std::string& experiment_id) {
  return database.value<bool>(
      "SELECT 1 FROM jobs INDEXED BY unfinished_jobs WHERE experiment_id = ? AND kind != 'entrypoint' "
      "AND status IN ('PENDING', 'RUNNING')",
      experiment_id);
}

void fail_unfinished_jobs(Database& database, const std::string& experiment_id, const std::string& error) {
  database.run(
      "UPDATE jobs SET status = 'FAILED', error = ? WHERE experiment_id = ? AND kind != 'entrypoint' "
      "AND status IN ('PENDING', 'RUNNING')",
      error, experiment_id);
}

void cancel_entrypoint(Database& database, const std::string& experiment_id) {
  database.run(
      "UPDATE jobs SET status = 'CANCELLED', error = 'It ended with its sandbox.' WHERE experiment_id = ? "
      "AND kind = 'entrypoint' AND status IN ('PENDING', 'RUNNING')",
      experiment_id);
}

}  // namespace sandbox::store

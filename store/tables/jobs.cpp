#include "store/tables/jobs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/byte_size.hpp"
#include "core/base/ids.hpp"

namespace sandbox::store {
namespace {

constexpr const char* kOrderColumns =
    "id, experiment_id, kind, command, argv, workdir, user, timeout_seconds, runner, created_at, "
    "is_automatic, service";
auto order_columns(auto& it) {
  return std::tie(it.id, it.experiment_id, it.kind, it.command, it.argv, it.workdir, it.user,
                  it.timeout_seconds, it.runner, it.created_at, it.is_automatic, it.service);
}

constexpr const char* kProgressColumns =
    "status, started_at, duration_ms, ended_at_sandbox_ns, exit_code, oom_killed, test_summary, error, hint, "
    "warnings, has_listened, exchanged_bytes, stdout_bytes, stderr_bytes, cpu_ms, peak_memory_bytes, "
    "stdout_head, "
    "stdout_tail, stderr_head, "
    "stderr_tail";
/// Up to the usage.
auto progress_columns(auto& it) {
  return std::tie(it.status, it.started_at, it.duration_ms, it.ended_at_sandbox_ns, it.exit_code,
                  it.oom_killed, it.test_summary, it.error, it.hint, it.warnings, it.has_listened,
                  it.exchanged_bytes, it.out.total_bytes, it.err.total_bytes);
}

std::string select_jobs(std::string_view clause) {
  return fmt::format("SELECT {}, {} FROM jobs {}", kOrderColumns, kProgressColumns, clause);
}

Job read_job(Statement& row) {
  Job it;
  std::optional<std::int64_t> cpu_ms;
  std::int64_t peak_memory_bytes = 0;
  row.read(order_columns(it), progress_columns(it), cpu_ms, peak_memory_bytes, it.out.head, it.out.tail,
           it.err.head, it.err.tail);
  if (cpu_ms) it.usage = Usage{*cpu_ms, peak_memory_bytes};
  return it;
}

}  // namespace

void add_job(Database& database, const Job& job) {
  database.run(
      fmt::format("INSERT INTO jobs ({}, input, status, warnings, has_listened) VALUES (...)", kOrderColumns),
      order_columns(job), Blob{job.input}, job.status, job.warnings, job.has_listened);
}

void update_job(Database& database, const Job& job) {
  const auto usage = [&](std::int64_t Usage::* part) {
    return job.usage ? std::optional(*job.usage.*part) : std::nullopt;
  };
  database.run(fmt::format("UPDATE jobs SET ({}) = (...) WHERE id = ? AND status IN ('PENDING', 'RUNNING')",
                           kProgressColumns),
               progress_columns(job), usage(&Usage::cpu_ms), usage(&Usage::peak_memory_bytes),
               Blob{job.out.head}, Blob{job.out.tail}, Blob{job.err.head}, Blob{job.err.tail}, job.id);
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
      "SELECT 1 FROM jobs INDEXED BY unfinished_jobs WHERE experiment_id = ? AND NOT is_lasting "
      "AND status IN ('PENDING', 'RUNNING')",
      experiment_id);
}

void fail_unfinished_jobs(Database& database, const std::string& experiment_id, const std::string& error) {
  database.run(
      "UPDATE jobs SET status = 'FAILED', error = ? WHERE experiment_id = ? AND NOT is_lasting "
      "AND status IN ('PENDING', 'RUNNING')",
      error, experiment_id);
}

void cancel_lasting_jobs(Database& database, const std::string& experiment_id) {
  database.run(
      "UPDATE jobs SET status = 'CANCELLED', error = ? WHERE experiment_id = ? "
      "AND is_lasting AND status IN ('PENDING', 'RUNNING')",
      kEndedWithSandbox, experiment_id);
}

void add_job_input(Database& database, const std::string& job_id, const JobInput& input) {
  database.run("INSERT INTO job_inputs (job_id, text, is_end, signal, at) VALUES (...)", job_id,
               Blob{input.text}, input.is_end, input.signal, input.at);
}

std::vector<JobInput> load_job_inputs(Database& database, const std::string& job_id) {
  return database
      .query("SELECT text, is_end, signal, at FROM job_inputs WHERE job_id = ? ORDER BY number", job_id)
      .list<JobInput>([](auto& it) { return std::tie(it.text, it.is_end, it.signal, it.at); });
}

void inherit_lasting_jobs(Database& database, const std::string& snapshot_id,
                          const std::string& experiment_id) {
  for (const auto& id : database.value<std::vector<std::string>>(
           "SELECT kept_running FROM snapshots WHERE id = ?", snapshot_id)) {
    const auto original = load_job(database, id);
    add_job(database, {.id = new_id(kJobPrefix),
                       .experiment_id = experiment_id,
                       .kind = original.kind,
                       .command = original.command,
                       .argv = original.argv,
                       .workdir = original.workdir,
                       .user = original.user,
                       .service = original.service,
                       .is_automatic = true,
                       .created_at = current_time(),
                       .has_listened = original.has_listened});
  }
}

}  // namespace sandbox::store

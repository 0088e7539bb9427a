#include "store/tables/runs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/byte_size.hpp"
#include "store/tables/experiments.hpp"

namespace sandbox::store {
namespace {

/// What one reader of events holds at a time.
constexpr std::int64_t kEventBatchBytes = 128 * kKiB;
constexpr std::int64_t kRemovalBatch = 200;
/// Each command adds two, and a sandbox may be kept alive for months.
constexpr std::int64_t kTransitionsKept = 1000;

constexpr const char* kLatestExtraction =
    "WHERE identifier = ? AND artifacts_folder IS NOT NULL ORDER BY ended_at DESC, number DESC LIMIT 1";

template <class... Values>
std::vector<Run> select_runs(Database& database, const std::string& clause, const Values&... values) {
  std::vector<Run> runs;
  auto rows = database.query(
      "SELECT id, identifier, state, created_at, started_at, ended_at, experiment_id, container_id, "
      "sandbox_name, artifacts_folder, artifacts_error, error FROM runs " +
          clause,
      values...);
  while (rows.next()) {
    auto& it = runs.emplace_back();
    rows.read(it.id, it.identifier, it.state, it.created_at, it.started_at, it.ended_at, it.experiment_id,
              it.container_id, it.sandbox_name, it.artifacts_folder, it.artifacts_error, it.error);
    if (it.artifacts_folder) it.artifacts_folder = database.to_host_path(*it.artifacts_folder);
  }
  return runs;
}

std::int64_t number_of(Database& database, const std::string& id) {
  const auto number = database.value<std::int64_t>("SELECT number FROM runs WHERE id = ?", id);
  if (number == 0) throw run_not_found(id);
  return number;
}

Run load_head(Database& database, std::int64_t number) {
  return select_runs(database, "WHERE number = ?", number).at(0);
}

void load_commands(Database& database, std::int64_t number, std::int64_t first, std::int64_t last, Run& run) {
  auto rows = database.query(
      "SELECT position, status, exit_code, started_at, ended_at, stdout_truncated, stderr_truncated, job_id, "
      "hint, cwd, shell, argv, environment_keys FROM run_commands "
      "WHERE run = ? AND position BETWEEN ? AND ? ORDER BY position",
      number, first, last);
  while (rows.next()) {
    auto& it = run.commands.emplace_back();
    rows.read(it.index, it.status, it.exit_code, it.started_at, it.ended_at, it.out.truncated,
              it.err.truncated, it.job_id, it.hint, it.cwd, it.shell, it.argv, it.environment_keys);
  }
}

void load_artifacts(Database& database, std::int64_t number, Run& run) {
  auto rows = database.query(
      "SELECT path, size, sha256, stamp FROM run_artifacts WHERE run = ? ORDER BY path", number);
  run.artifacts =
      rows.list<RunArtifact>([](auto& it) { return std::tie(it.path, it.size, it.sha256, it.stamp); });
}

/// Until `take` returns false.
void for_each_event(Database& database, std::int64_t number, std::int64_t after,
                    const std::function<bool(RunEvent)>& take) {
  auto rows = database.query(
      "SELECT id, kind, number, truncated, chunk FROM run_events WHERE run = ? AND id > ? ORDER BY id",
      number, after);
  while (rows.next()) {
    RunEvent it;
    rows.read(it.id, it.kind, it.number, it.truncated, it.chunk);
    if (!take(std::move(it))) return;
  }
}

std::int64_t last_event_id(Database& database, std::int64_t number) {
  return database.value<std::int64_t>("SELECT max(id) FROM run_events WHERE run = ?", number);
}

void add_event(Database& database, std::int64_t number, const RunEvent& event) {
  database.run("INSERT INTO run_events VALUES (...)", number, event.id, event.kind, event.number,
               event.truncated, Blob{event.chunk});
}

}  // namespace

void add_run(Database& database, const Run& run, const std::string& owner, bool takes_lock) {
  const auto number = database.value<std::int64_t>(
      "INSERT INTO runs (id, identifier, owner, takes_lock, created_at, state) VALUES (...) "
      "RETURNING number",
      run.id, run.identifier, owner, takes_lock, run.created_at, run.state);
  for (const auto& it : run.commands) {
    database.run(
        "INSERT INTO run_commands (run, position, status, cwd, environment_keys, shell, argv) "
        "VALUES (...)",
        number, it.index, it.status, it.cwd, it.environment_keys, it.shell, it.argv);
  }
}

void save_run(Database& database, const Run& news, const std::vector<RunEvent>& events) {
  const auto number = number_of(database, news.id);
  database.run(
      "UPDATE runs SET state = ?, started_at = ?, ended_at = ?, experiment_id = nullif(?, ''), "
      "container_id = nullif(?, ''), sandbox_name = nullif(?, ''), artifacts_folder = nullif(?, ''), "
      "artifacts_error = ?, error = ? WHERE number = ?",
      news.state, news.started_at, news.ended_at, news.experiment_id, news.container_id, news.sandbox_name,
      database.to_stored_path(news.artifacts_folder.value_or("")), news.artifacts_error, news.error, number);
  for (const auto& it : news.commands) {
    database.run(
        "UPDATE run_commands SET status = ?, exit_code = ?, started_at = ?, ended_at = ?, "
        "stdout_truncated = ?, stderr_truncated = ?, job_id = ?, hint = ? WHERE run = ? AND position = ?",
        it.status, it.exit_code, it.started_at, it.ended_at, it.out.truncated, it.err.truncated, it.job_id,
        it.hint, number, it.index);
  }
  for (const auto& it : news.artifacts) {
    database.run("INSERT OR REPLACE INTO run_artifacts VALUES (...)", number, it.path, it.size, it.sha256,
                 it.stamp);
  }
  for (const auto& event : events) add_event(database, number, event);
}

bool fail_run(Database& database, const std::string& id, const std::string& error) {
  const auto now = current_time();
  const auto number = database.value<std::int64_t>(
      "UPDATE runs SET state = 'failed', ended_at = ?, error = ifnull(error || '. ', '') || ?, "
      "artifacts_error = iif(started_at, 'The run was cut short. The next one saves them.', NULL) "
      "WHERE id = ? AND ended_at IS NULL RETURNING number",
      now, error, id);
  if (number == 0) return false;
  const auto interrupted = database.value<std::optional<std::int64_t>>(
      "UPDATE run_commands SET status = 'failed', exit_code = ?, ended_at = ? "
      "WHERE run = ? AND started_at IS NOT NULL AND ended_at IS NULL RETURNING position",
      kNoExitCode, now, number);
  auto last = last_event_id(database, number);
  if (interrupted) add_event(database, number, {++last, RunEventKind::command_finished, *interrupted});
  add_event(database, number, {++last, RunEventKind::run_failed});
  return true;
}

Run load_run(Database& database, const std::string& id) {
  const auto number = number_of(database, id);
  auto run = load_head(database, number);
  load_commands(database, number, 0, std::numeric_limits<std::int64_t>::max(), run);
  load_artifacts(database, number, run);
  for_each_event(database, number, 0, [&](const RunEvent& event) {
    if (event.kind != RunEventKind::command_stdout && event.kind != RunEventKind::command_stderr) return true;
    auto& command = run.commands.at(static_cast<std::size_t>(event.number));
    auto& output = event.kind == RunEventKind::command_stdout ? command.out : command.err;
    output.bytes += std::ssize(event.chunk);
    output.text += event.chunk;
    output.truncated |= event.truncated;
    return true;
  });
  return run;
}

RunEvents load_run_events(Database& database, const std::string& id, std::int64_t after) {
  const auto number = number_of(database, id);
  RunEvents batch{load_head(database, number)};
  auto& commands = batch.run.commands;
  auto room = kEventBatchBytes;
  for_each_event(database, number, after, [&](RunEvent event) {
    const bool names_command =
        event.kind == RunEventKind::command_started || event.kind == RunEventKind::command_finished;
    if (names_command && (commands.empty() || commands.back().index != event.number)) {
      load_commands(database, number, event.number, event.number, batch.run);
      room -= std::ssize(commands.back().shell) + std::ssize(join(commands.back().argv, " "));
    }
    room -= std::ssize(event.chunk) + std::int64_t{sizeof event};
    after = event.id;
    batch.events.push_back(std::move(event));
    return room > 0;
  });
  batch.is_over = batch.run.has_ended() && after >= last_event_id(database, number);
  return batch;
}

std::vector<Run> list_runs(Database& database, std::int64_t limit) {
  return select_runs(database, "ORDER BY number DESC LIMIT ?", limit);
}

std::optional<Run> find_latest_extraction(Database& database, const std::string& identifier) {
  auto run = first_of(select_runs(database, kLatestExtraction, identifier));
  if (run) load_artifacts(database, number_of(database, run->id), *run);
  return run;
}

std::optional<std::string> find_artifacts_folder(Database& database, const std::string& identifier,
                                                 const std::optional<std::string>& id) {
  const auto found = id ? select_runs(database, "WHERE id = ? AND identifier = ?", *id, identifier)
                        : select_runs(database, kLatestExtraction, identifier);
  return found.empty() ? std::nullopt : found[0].artifacts_folder;
}

std::vector<UnfinishedRun> unfinished_runs(Database& database) {
  auto rows = database.query("SELECT id, owner, experiment_id FROM runs WHERE ended_at IS NULL");
  return rows.list<UnfinishedRun>([](auto& it) { return std::tie(it.id, it.owner, it.experiment_id); });
}

std::optional<std::string> lock_holder_before(Database& database, const Run& run) {
  return database.value<std::optional<std::string>>(
      "SELECT owner FROM runs WHERE identifier = ? AND ended_at IS NULL AND takes_lock AND number < ? "
      "ORDER BY number LIMIT 1",
      run.identifier, number_of(database, run.id));
}

std::vector<Run> runs_to_remove(Database& database, Timestamp ended_before, std::int64_t most) {
  auto old = select_runs(database, "WHERE ended_at < ? LIMIT ?", ended_before, kRemovalBatch);
  if (!old.empty()) return old;
  const auto excess = database.value<std::int64_t>("SELECT count(*) FROM runs") - most;
  return select_runs(database, "WHERE ended_at IS NOT NULL ORDER BY ended_at, number LIMIT ?",
                     std::clamp<std::int64_t>(excess, 0, kRemovalBatch));
}

void remove_runs(Database& database, const std::vector<Run>& runs) {
  for (const auto& run : runs) {
    database.run(
        "DELETE FROM jobs WHERE id IN (SELECT job_id FROM run_commands JOIN runs ON run = number "
        "WHERE runs.id = ?) AND status NOT IN ('PENDING', 'RUNNING')",
        run.id);
    database.run("DELETE FROM runs WHERE id = ?", run.id);
    database.run(
        "DELETE FROM transitions WHERE experiment_id = ?1 AND from_status != 'CREATING' AND number <= "
        "(SELECT number FROM transitions WHERE experiment_id = ?1 ORDER BY number DESC LIMIT 1 OFFSET ?2)",
        run.experiment_id, kTransitionsKept);
    database.run(
        fmt::format("DELETE FROM experiments WHERE identifier = ? AND NOT {} "
                    "AND NOT EXISTS (SELECT 1 FROM runs WHERE experiment_id = experiments.id) "
                    "AND NOT EXISTS (SELECT 1 FROM jobs WHERE experiment_id = experiments.id) "
                    "AND NOT EXISTS (SELECT 1 FROM artifacts WHERE experiment_id = experiments.id) "
                    "AND NOT EXISTS (SELECT 1 FROM baselines JOIN patch_files ON baseline = baselines.number "
                    "WHERE experiment_id = experiments.id)",
                    kHoldsSandbox),
        run.identifier);
  }
}

std::string version_of_runs(Database& database) {
  return database.value<std::string>(
      "SELECT printf('%d %d %s', (SELECT count(*) FROM runs), (SELECT max(number) FROM runs), "
      "(SELECT group_concat(number || state) FROM runs WHERE ended_at IS NULL))");
}

std::string version_of_run(Database& database, const std::string& id) {
  return database.value<std::string>(
      "SELECT printf('%d', (SELECT max(id) FROM run_events WHERE run = runs.number)) FROM runs WHERE id = ?",
      id);
}

}  // namespace sandbox::store

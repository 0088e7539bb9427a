#include "store/tables/experiments.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace sandbox::store {
namespace {

std::string where_named() {
  return fmt::format("INDEXED BY named_sandboxes WHERE identifier IS NOT NULL AND {} ", kHoldsSandbox);
}

/// What is known from the start.
constexpr const char* kRequestColumns =
    "id, project_name, project_path, objective, base_image, network_mode, mount_strategy, workspace_path, "
    "environment_keys, setup_commands, workdir, test_command, created_at, status, identifier, expires_at, "
    "allowed_hosts, snapshot_id, parent_id, replay_of, wanted_user, has_chosen_timeout, wants_history, "
    "request_include, request_exclude";
auto request_columns(auto& it) {
  return std::tie(it.id, it.project_name, it.project_path, it.objective, it.base_image, it.network_mode,
                  it.mount_strategy, it.workspace_path, it.environment_keys, it.setup_commands, it.workdir,
                  it.test_command, it.created_at, it.status, it.identifier, it.expires_at, it.allowed_hosts,
                  it.snapshot_id, it.parent_id, it.replay_of, it.wanted_user, it.has_chosen_timeout,
                  it.wants_history, it.included, it.excluded);
}

/// What creation settles.
constexpr const char* kCreationColumns =
    "cpu_limit, memory_bytes, timeout_seconds, pids_limit, engine, image_id, network, user, container_name, "
    "policy_fingerprint, files_copied, skipped, warnings, error, entrypoint_job, root_notice, environment, "
    "services, available_services";
auto creation_columns(auto& it, auto& sandbox) {
  return std::tie(it.limits.cpu, it.limits.memory_bytes, it.limits.timeout_seconds, it.limits.pids,
                  sandbox.engine, sandbox.image_id, sandbox.network, sandbox.user, sandbox.name,
                  sandbox.policy_fingerprint, it.files_copied, it.skipped, it.warnings, it.error,
                  it.entrypoint_job, it.root_notice, it.environment, it.services, it.available_services);
}

template <class... Values>
std::vector<Experiment> select_experiments(Database& database, std::string_view clause,
                                           const Values&... values) {
  Statement rows = database.query(
      fmt::format(
          "SELECT {}, {}, container_id, ready_at, started_at, completed_at, destroyed_at, used_at, "
          "awake_until, restart_notice, destroy_step, loss_note, lacks_work, "
          "(SELECT json_group_array(id) FROM jobs INDEXED BY unfinished_jobs WHERE experiment_id = "
          "experiments.id AND jobs.status IN ('PENDING', 'RUNNING') AND is_lasting), idle_limit_ms FROM "
          "experiments {}",
          kRequestColumns, kCreationColumns, clause),
      values...);
  std::vector<Experiment> experiments;
  while (rows.next()) {
    auto& it = experiments.emplace_back();
    Sandbox sandbox;
    Loss loss;
    rows.read(request_columns(it), creation_columns(it, sandbox), sandbox.container_id, it.ready_at,
              it.started_at, it.completed_at, it.destroyed_at, it.used_at, it.awake_until, it.restart_notice,
              it.destroy_step, loss.note, loss.lacks_work, it.lasting_jobs);
    it.idle_limit = std::chrono::milliseconds(rows.get<std::int64_t>());
    if (!loss.note.empty()) it.loss = std::move(loss);
    if (!sandbox.container_id.empty()) it.sandbox = std::move(sandbox);
  }
  return experiments;
}

void record(Database& database, const std::string& id, const Transition& transition) {
  database.run("INSERT INTO transitions (experiment_id, from_status, to_status, reason, at) VALUES (...)", id,
               transition.from, transition.to, transition.reason, transition.at);
}

}  // namespace

void check_capacity(Database& database, std::int64_t capacity, std::int64_t experiments,
                    std::int64_t slots_each) {
  const auto wanted = experiments * slots_each;
  // Neither a failed creation, which has no container, nor a stopped or lost sandbox holds a slot.
  const auto live = database.value<std::int64_t>(
      "SELECT sum(1 + json_array_length(services)) FROM experiments WHERE status IN ('CREATING', 'RUNNING') "
      "OR (container_id IS NOT NULL "
      "AND loss_note IS NULL AND status IN ('READY', 'COMPLETED', 'FAILED', 'TIMEOUT', 'CANCELLED') AND "
      "ifnull(awake_until > ?, "
      "1))",
      current_time());
  if (live + wanted <= capacity) return;
  const bool has_services =
      wanted > experiments ||
      database.value<bool>("SELECT 1 FROM experiments WHERE status != 'DESTROYED' AND services != '[]'");
  throw Error(ErrorCode::capacity_exceeded,
              fmt::format("{}: the limit is {} at once. Find one that you no longer need with "
                          "list_experiments, and call destroy_experiment on it.",
                          wanted == 1 ? "No slot is free"
                                      : fmt::format("None was made, since there is room for {} and not {}",
                                                    std::max<std::int64_t>(capacity - live, 0), wanted),
                          counted(capacity, "live experiment") +
                              (has_services ? ", of which each service counts as one," : "")),
              {{"live", live}, {"limit", capacity}}, Cause::no_slot);
}

void add_experiment(Database& database, const Experiment& experiment, std::int64_t capacity) {
  const auto& it = experiment;
  if (it.identifier && find_named(database, *it.identifier)) {
    throw Error(ErrorCode::experiment_busy, "Another server has just made this sandbox. Call again.");
  }
  check_capacity(database, capacity, 1, it.slots());
  database.run(
      fmt::format("INSERT INTO experiments ({}, idle_limit_ms, used_at) VALUES (...)", kRequestColumns),
      request_columns(it), it.idle_limit.count(), it.created_at);
  if (const auto& source = it.parent_id ? it.parent_id : it.replay_of) {
    database.run(
        "UPDATE experiments SET learned_key = source.key FROM (SELECT "
        "ifnull(learned_key, image_id) AS key FROM experiments WHERE id = ?) AS source WHERE id = ?",
        *source, it.id);
  }
  update_experiment(database, experiment);
  record(database, it.id, {.to = it.status, .reason = "requested", .at = it.created_at});
}

void update_experiment(Database& database, const Experiment& experiment) {
  const auto sandbox = experiment.sandbox.value_or(Sandbox{});
  database.run(fmt::format("UPDATE experiments SET ({}) = (...), container_id = nullif(?, '') WHERE id = ?",
                           kCreationColumns),
               creation_columns(experiment, sandbox), sandbox.container_id, experiment.id);
}

void update_origin(Database& database, const Experiment& experiment) {
  const auto& it = experiment;
  database.run(
      "UPDATE experiments SET (base_image, wanted_user, test_command, snapshot_id) = (...) WHERE id = ?",
      it.base_image, it.wanted_user, it.test_command, it.snapshot_id, it.id);
  update_experiment(database, experiment);
}

void add_warnings(Database& database, const std::string& id, const std::vector<std::string>& warnings) {
  auto all = load_experiment(database, id).warnings;
  for (const auto& warning : warnings) {
    if (std::ranges::count(all, warning) == 0) all.push_back(warning);
  }
  database.run("UPDATE experiments SET warnings = ? WHERE id = ?", all, id);
}

void note_use(Database& database, const std::string& id) {
  database.run(
      "UPDATE experiments SET used_at = ?1, awake_until = ?1 + nullif(idle_limit_ms, 0) WHERE id = ?2",
      current_time(), id);
}

void note_stopped(Database& database, const std::string& id, Timestamp seen_at) {
  database.run(
      "UPDATE experiments SET awake_until = ?1 WHERE id = ?2 AND ifnull(awake_until > ?1, 1) AND used_at < "
      "?1",
      seen_at, id);
}

void add_notice(Database& database, const std::string& id, const std::string& notice) {
  database.run(
      "UPDATE experiments SET restart_notice = ifnull(restart_notice || ' ', '') || ?1 WHERE id = ?2 "
      "AND NOT instr(ifnull(restart_notice, ''), ?1)",
      notice, id);
}

void clear_notice(Database& database, const std::string& id) {
  database.run("UPDATE experiments SET restart_notice = NULL WHERE id = ?", id);
}

void note_destroy_step(Database& database, const std::string& id, std::optional<DestroyStep> step) {
  database.run("UPDATE experiments SET destroy_step = ? WHERE id = ?", step, id);
}

void forget_experiment(Database& database, const std::string& id) {
  database.run("DELETE FROM experiments WHERE id = ?", id);
}

Experiment transition(Database& database, const std::string& id, ExperimentStatus target,
                      const std::string& reason) {
  return transition(database, load_experiment(database, id), target, reason);
}

Experiment transition(Database& database, Experiment it, ExperimentStatus target, const std::string& reason) {
  const Transition move{.from = it.status, .to = target, .reason = reason, .at = current_time()};
  if (move.from == target) return it;
  move_to(it, target, move.at);
  database.run(
      "UPDATE experiments SET status = ?, ready_at = ?, started_at = ?, completed_at = ?, destroyed_at = ? "
      "WHERE id = ?",
      it.status, it.ready_at, it.started_at, it.completed_at, it.destroyed_at, it.id);
  record(database, it.id, move);
  return it;
}

std::optional<Experiment> find_experiment(Database& database, const std::string& id) {
  return first_of(select_experiments(database, "WHERE id = ?", id));
}

Experiment load_experiment(Database& database, const std::string& id) {
  auto experiment = find_experiment(database, id);
  if (!experiment) throw experiment_not_found(id);
  return std::move(*experiment);
}

std::vector<Experiment> list_experiments(Database& database, std::optional<ExperimentStatus> status,
                                         std::int64_t limit) {
  return select_experiments(database, "WHERE ?1 IS NULL OR status = ?1 ORDER BY number DESC LIMIT ?2", status,
                            limit);
}

std::vector<Experiment> list_with_sandbox(Database& database) {
  return select_experiments(database, fmt::format("WHERE {} ORDER BY number DESC", kHoldsSandbox));
}

std::vector<std::string> experiments_in_flight(Database& database) {
  return database.strings(
      "SELECT id FROM experiments WHERE status IN ('CREATING', 'RUNNING') "
      "UNION SELECT id FROM experiments WHERE destroy_step NOT NULL");
}

std::vector<std::string> sandboxes_unused_since(Database& database, Timestamp time) {
  return database.strings(
      "SELECT id FROM experiments WHERE status NOT IN ('CREATING', 'RUNNING', 'DESTROYED') "
      "AND container_id IS NOT NULL AND identifier IS NULL AND used_at < ?",
      time);
}

std::optional<Experiment> find_named(Database& database, const std::string& identifier) {
  return first_of(select_experiments(database, where_named() + "AND identifier = ?", identifier));
}

void set_lifetime(Database& database, const std::string& id, Timestamp expires_at,
                  std::chrono::milliseconds idle_limit) {
  database.run("UPDATE experiments SET expires_at = ?, idle_limit_ms = ? WHERE id = ?", expires_at,
               idle_limit.count(), id);
}

std::vector<std::string> expired_identifiers(Database& database, Timestamp now) {
  return database.strings(
      fmt::format("SELECT identifier FROM experiments {} AND expires_at < ? AND status NOT IN ('CREATING', "
                  "'RUNNING') AND identifier NOT IN (SELECT identifier FROM runs WHERE ended_at IS NULL)",
                  where_named()),
      now);
}

std::int64_t count_named(Database& database) {
  return database.value<std::int64_t>(fmt::format("SELECT count(*) FROM experiments {}", where_named()));
}

std::map<ExperimentStatus, std::int64_t> count_by_status(Database& database) {
  std::map<ExperimentStatus, std::int64_t> counts;
  for (auto rows = database.query("SELECT status, count(*) FROM experiments GROUP BY status"); rows.next();) {
    const auto status = rows.get<ExperimentStatus>();
    counts[status] = rows.get<std::int64_t>();
  }
  return counts;
}

std::string version_of_experiments(Database& database) {
  return database.value<std::string>(
      "SELECT printf('%d %d', (SELECT max(number) FROM transitions), (SELECT count(*) FROM experiments))");
}

std::string version_of_experiment(Database& database, const std::string& id) {
  return database.value<std::string>(
      "SELECT printf('%d %d %d %d %d %s', (SELECT max(number) FROM transitions WHERE experiment_id = ?1), "
      "(SELECT sum(allowed + refused + failed) FROM hosts WHERE experiment_id = ?1), "
      "(SELECT max(number) FROM jobs WHERE experiment_id = ?1), "
      "(SELECT max(number) FROM file_writes WHERE experiment_id = ?1), "
      "(SELECT max(collected_at) FROM artifacts WHERE experiment_id = ?1), "
      "(SELECT group_concat(id || status || (stdout_bytes + stderr_bytes)) FROM jobs INDEXED BY "
      "unfinished_jobs WHERE experiment_id = ?1 AND status IN ('PENDING', 'RUNNING')))",
      id);
}

std::vector<Transition> load_transitions(Database& database, const std::string& id) {
  auto rows = database.query(
      "SELECT from_status, to_status, reason, at FROM transitions WHERE experiment_id = ? ORDER BY number",
      id);
  return rows.list<Transition>([](auto& it) { return std::tie(it.from, it.to, it.reason, it.at); });
}

}  // namespace sandbox::store

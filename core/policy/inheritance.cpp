#include "core/policy/inheritance.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/bad_argument.hpp"
#include "core/base/ids.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/policy/images.hpp"
#include "core/policy/paths.hpp"

namespace sandbox {
namespace {

void require_experiment(const Experiment& source) {
  if (!source.identifier) return;
  throw Error(
      ErrorCode::unsupported,
      fmt::format(
          "{} is a sandbox of run_sandbox, which cannot be copied or replayed. Use create_experiment.",
          source.id),
      {{"experiment_id", source.id}});
}

ExperimentWish with_network_of(const Experiment& source) {
  return {.network_mode = name_of(source.network_mode), .allowed_hosts = source.allowed_hosts};
}

ExperimentPlan plan_like(const Experiment& source, ExperimentWish wish, Settings settings) {
  require_experiment(source);
  // Its files come along, whichever project the new one is for.
  if (source.project_path) check_project_root(*source.project_path, settings);
  settings.workspace_path = source.workspace_path;
  if (!wish.project_path) wish.project_path = source.project_path;
  if (!is_given(wish.base_image)) wish.base_image = source.base_image;
  if (is_retired_image(source.base_image, settings)) {
    settings.allowed_image_prefixes.push_back(parse_image(source.base_image).name);
  }
  if (!wish.cpu_limit) wish.cpu_limit = source.limits.cpu;
  if (!wish.memory_limit) wish.memory_limit = std::to_string(source.limits.memory_bytes);
  if (!wish.timeout && source.has_chosen_timeout) wish.timeout = source.limits.timeout_seconds;
  if (!is_given(wish.test_command)) wish.test_command = source.test_command;
  if (!is_given(wish.user) && !settings.sandbox_user) wish.user = source.wanted_user;
  if (!is_given(wish.workdir)) wish.workdir = join_path(source.workspace_path, source.workdir);
  wish.mount_strategy = name_of(source.mount_strategy);
  wish.run_entrypoint |= source.entrypoint_job.has_value();
  wish.history = source.wants_history;
  auto plan = plan_experiment(wish, settings);
  plan.files = {plan.experiment.included = source.included, plan.experiment.excluded = source.excluded};
  plan.experiment.environment = source.environment;
  plan.experiment.files_copied = source.files_copied;
  plan.experiment.skipped = source.skipped;
  for (const auto& service : source.services) {
    check_service(service, {}, plan.experiment, settings);
    plan.experiment.services.push_back(unstarted(service));
  }
  return plan;
}

ExperimentPlan plan_on(const Snapshot& snapshot, const ExperimentWish& wish, const Settings& settings) {
  auto plan = plan_like(snapshot.source, wish, settings);
  if (const auto& sandbox = snapshot.source.sandbox;
      sandbox && settings.sandbox_user && sandbox->user != *settings.sandbox_user) {
    throw Error(ErrorCode::policy_violation,
                "The snapshot's files belong to another user than SANDBOX_MCP_SANDBOX_USER. Use "
                "replay_experiment, or set up again.",
                {{"field", "user"}, {"snapshot", snapshot.id}});
  }
  plan.experiment.snapshot_id = snapshot.id;
  plan.experiment.parent_id = snapshot.source.id;
  return plan;
}

void warn_of_missing_variables(const Experiment& source, ExperimentPlan& plan) {
  auto missing = source.environment_keys;
  std::erase_if(missing, [&](const auto& name) { return plan.environment.contains(name); });
  if (missing.empty()) return;
  plan.experiment.warnings.push_back(
      fmt::format("{} had variables that this experiment lacks: {}. Values are never stored, so pass them in "
                  "environment_allowlist.",
                  source.id, join(missing, ", ")));
}

void check_fits(const ExperimentWish& wish, const Experiment& source) {
  if (is_given(wish.base_image) && trim(*wish.base_image) != source.base_image) {
    throw bad_argument(
        "base_image",
        fmt::format("cannot change a snapshot, which is of {}. Leave it out, or use replay_experiment",
                    source.base_image));
  }
  if (wish.mount_strategy && parse_name<MountStrategy>(*wish.mount_strategy) != source.mount_strategy) {
    throw bad_argument("mount_strategy", fmt::format("cannot change a snapshot, which has {}. Leave it out",
                                                     name_of(source.mount_strategy)));
  }
  if (is_given(wish.user) && trim(*wish.user) != source.wanted_user) {
    throw bad_argument("user", "cannot change a snapshot, whose files have their owner. Leave it out");
  }
  if (wish.history && *wish.history != source.wants_history) {
    throw bad_argument("history", "cannot change a snapshot, which holds its files already. Leave it out");
  }
  if (!wish.services.empty())
    throw bad_argument("services",
                       "cannot change a snapshot, which brings its own with their data. Leave it out");
  if (!wish.include.empty() || !wish.exclude.empty()) {
    throw bad_argument(
        wish.include.empty() ? "exclude" : "include",
        "cannot change a snapshot, which holds its files already and keeps its own rules. Leave it out");
  }
}

}  // namespace

Snapshot plan_snapshot(const Experiment& source, const std::optional<std::string>& name) {
  static const RE2 word(R"([\pL\pN_][\pL\pN_.+@:/-]*)");
  // Apart, since a hundred Unicode classes overrun RE2's memory, and it says so on standard error.
  static const RE2 short_enough(".{1,100}");
  require_experiment(source);
  const auto now = current_time();
  Snapshot snapshot{.id = new_id(kSnapshotPrefix), .source = source, .created_at = now, .used_at = now};
  if (!is_given(name)) return snapshot;
  snapshot.name = std::string(trim(*name));
  if (!RE2::FullMatch(*snapshot.name, short_enough) || !RE2::FullMatch(*snapshot.name, word) ||
      id_number(*snapshot.name, kSnapshotPrefix)) {
    throw bad_argument(
        "name", "must be one word of up to 100 letters, digits and _.+@:/- that is no id, such as deps");
  }
  return snapshot;
}

ExperimentPlan plan_from_snapshot(const ExperimentWish& wish, const Snapshot& snapshot,
                                  const Settings& settings) {
  check_fits(wish, snapshot.source);
  auto plan = plan_on(snapshot, wish, settings);
  plan.takes_current_tree = wish.project_path && !plan.experiment.is_bind_mounted();
  if (const auto& own = snapshot.source.project_path;
      plan.takes_current_tree && own && own != plan.experiment.project_path) {
    plan.experiment.warnings.push_back(fmt::format("The snapshot is of another folder, {}.", *own));
  }
  warn_of_missing_variables(snapshot.source, plan);
  return plan;
}

ExperimentPlan plan_fork(const Snapshot& snapshot, const std::string& objective,
                         const std::vector<std::string>& variables, const Settings& settings) {
  auto wish = with_network_of(snapshot.source);
  wish.objective = objective;
  // They are the sandbox's word, and a bare name would ask for the server's own value.
  for (const auto& name : snapshot.source.environment_keys) {
    const auto found = std::ranges::find_if(
        variables, [start = name + "="](const auto& one) { return one.starts_with(start); });
    if (found != variables.end()) wish.environment_allowlist.push_back(*found);
  }
  auto plan = plan_on(snapshot, wish, settings);
  warn_of_missing_variables(snapshot.source, plan);
  return plan;
}

ExperimentPlan plan_replay(const Experiment& original, const ReplayWish& wish, const Settings& settings) {
  auto whole = with_network_of(original);
  whole.base_image = wish.base_image;
  whole.environment_allowlist = wish.environment_allowlist;
  whole.objective = "replay of " + original.objective.value_or(original.id);
  auto plan = plan_like(original, whole, settings);
  plan.experiment.replay_of = original.id;
  const auto& earlier = original.environment;
  plan.experiment.environment = {.choice = earlier.choice,
                                 .has_chosen_image = earlier.has_chosen_image || is_given(wish.base_image)};
  warn_of_missing_variables(original, plan);
  return plan;
}

}  // namespace sandbox

#include "actors/flows/creation.hpp"

#include <fmt/format.h>

#include "actors/flows/environments/build.hpp"
#include "actors/flows/environments/discovery.hpp"
#include "actors/flows/environments/refresh.hpp"
#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/job_planning.hpp"
#include "actors/flows/origin.hpp"
#include "actors/flows/recovery.hpp"
#include "actors/flows/replay.hpp"
#include "project/environment/workspace.hpp"
#include "project/host/host_tree.hpp"
#include "store/tables/applies.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/file_writes.hpp"
#include "store/tables/jobs.hpp"
#include "store/tables/replays.hpp"
#include "store/tables/snapshots.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

/// A pull can take minutes, and others may want it, so a cancellation only stops the waiting.
Task<> ensure_image(Actor& self, const Experiment& experiment, const Caller& caller) {
  auto [image, reply] = self.expect<Done>({.on_progress = caller.on_progress});
  const std::stop_callback on_cancel(caller.cancellation,
                                     [&] { reply.fail(destroyed_meanwhile(experiment.id)); });
  send(self.runtime().docker_client(), EnsureImage{experiment.base_image},
       Reply<Done>(Reply<Done>::Receiver(reply), reply.caller()));
  co_await image;
}

/// An environment whose image cannot be had is planned again, on another.
Task<> ensure_planned_image(Actor& self, ExperimentPlan& plan, const Caller& caller) {
  while (!plan.experiment.snapshot_id) {
    const auto ensured = co_await result_of(ensure_image(self, plan.experiment, caller));
    if (ensured) co_return;
    const auto& cause = ensured.error();
    if (!has_environment(plan) || caller.cancellation.stop_requested() ||
        cause.code == ErrorCode::docker_unavailable) {
      throw Error(cause);
    }
    plan = co_await self.offload(
        [plan, cause, &settings = self.settings()] { return environment::fall_back(plan, cause, settings); });
    co_await self.write_store(store::update_origin, plan.experiment);
  }
}

Task<FilledWorkspace> fill_sandbox(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan,
                                   Origin origin, const std::shared_ptr<Guest>& guest,
                                   const EnvironmentKeys& keys, const Caller& caller) {
  const auto& experiment = plan.experiment;
  if (!has_environment(plan))
    co_return co_await fill_workspace(self, experiment, std::move(origin), guest, caller);
  auto files =
      co_await (experiment.snapshot_id
                    ? refresh_environment(self, owner, plan, std::move(origin), keys.registries, caller)
                    : build_environment(self, owner, plan, std::move(origin), keys.registries, caller));
  Strings variables;
  for (const auto& [name, value] : plan.environment) variables.push_back(fmt::format("{}={}", name, value));
  if (!variables.empty()) {
    co_await in_sandbox(self, experiment, [variables](Guest& it) { it.pass_environment(variables); });
  }
  co_return files;
}

void store_sandbox(Database& database, const Experiment& experiment, const project::Inherited& files,
                   const std::optional<Job>& entrypoint) {
  store::update_experiment(database, experiment);
  store::note_use(database, experiment.id);
  if (!experiment.is_bind_mounted()) store::add_baseline(database, experiment.id, files.import.baseline);
  if (const auto& reset = files.reset) {
    store::record_sync(database, StepKind::reset, *reset->baseline, reset->changes, reset->outcome);
  } else if (experiment.parent_id && !experiment.is_bind_mounted()) {
    store::inherit_merge_bases(database, *experiment.snapshot_id, experiment.id);
  }
  if (entrypoint) store::add_job(database, *entrypoint);
}

/// `is_disposable` says at each moment whether a failure should remove what the engine holds.
Task<std::optional<DueEntry>> make_sandbox(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan,
                                           const Caller& caller, bool& is_disposable) {
  auto& experiment = plan.experiment;
  const auto check_wanted = [&] {
    if (caller.cancellation.stop_requested()) throw destroyed_meanwhile(experiment.id);
  };
  // A project may be refused, which should not cost a pull.
  auto origin = co_await choose_origin(self, plan, caller);
  check_wanted();
  if (!has_environment(plan) && !experiment.snapshot_id) co_await ensure_image(self, experiment, caller);
  EnvironmentKeys keys;
  std::shared_ptr<store::ExperimentLock> right_to_cache;
  if (has_environment(plan)) {
    keys = co_await find_keys(self, plan);
    const bool was_cached = experiment.environment.cached;
    right_to_cache = co_await await_cache(self, plan, keys, caller);
    if (experiment.environment.cached != was_cached)
      co_await choose_files_again(self, experiment, plan.files, origin);
  }
  check_wanted();

  caller.report("Starting the sandbox");
  is_disposable = true;
  const auto made =
      co_await self.ask_engine(CreateSandbox{spec_for(plan, origin, caller), std::move(plan.spare)});
  check_wanted();
  experiment.sandbox = made.sandbox;
  experiment.limits = made.limits;
  append(experiment.warnings, made.warnings);
  std::optional<Job> entrypoint;
  if (plan.run_entrypoint)
    experiment.entrypoint_job = entrypoint.emplace(plan_entrypoint(made.entrypoint, experiment)).id;

  const auto files = std::make_shared<const FilledWorkspace>(
      co_await fill_sandbox(self, owner, plan, std::move(origin), made.guest, keys, caller));
  if (experiment.project_path) experiment.files_copied = files->import.files_copied;
  experiment.skipped = files->import.skipped;
  append(experiment.warnings, files->import.warnings);
  // One of a replay's steps may make the folder.
  if (!experiment.replay_of) co_await check_runnable(self, experiment, {.workdir = experiment.workdir});
  check_wanted();

  for (;; co_await self.sleep(std::chrono::seconds(1))) {
    const auto stored = co_await result_of(self.write_store(
        [=](Database& database) { store_sandbox(database, experiment, *files, entrypoint); }));
    if (stored) break;
    // A container that was taken over is gone, so retry the write rather than destroy the only copy.
    is_disposable = !plan.takes_over || caller.cancellation.stop_requested();
    if (is_disposable || !may_pass(stored.error())) throw Error(stored.error());
  }
  if (!right_to_cache || experiment.environment.status != EnvironmentStatus::ready ||
      !environment::has_planned_inputs(experiment.environment, files->import.baseline)) {
    co_return std::nullopt;
  }
  co_return DueEntry{right_to_cache, keys.cache, files->read_paths};
}

/// Has the plan start from a copy of a sandbox that built its environment with no network of its own.
Task<> build_apart(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan, const Caller& caller,
                   bool& is_disposable) {
  auto& experiment = plan.experiment;
  const auto wanted = plan;
  experiment.network_mode = NetworkMode::none;
  plan.run_entrypoint = false;
  plan.environment.clear();
  if (const auto due = co_await make_sandbox(self, owner, plan, caller, is_disposable))
    co_await save_to_cache(self, experiment, *due, caller);
  co_await start_from_own_build(self, experiment);
  co_await self.ask_engine(RemoveSandbox{experiment.id});
  const auto built = std::exchange(plan, wanted).experiment;
  experiment.snapshot_id = built.snapshot_id;
  experiment.environment = built.environment;
  plan.spare = nullptr;
}

Task<std::optional<DueEntry>> build_and_make(Actor& self, const ExperimentAddress& owner,
                                             ExperimentPlan& plan, const Caller& caller,
                                             bool& is_disposable) {
  auto& experiment = plan.experiment;
  // An environment's files are chosen already, so the pull cannot be in vain.
  if (has_environment(plan)) co_await ensure_planned_image(self, plan, caller);
  // The proxy bounds a build only where it is the one way out.
  if (has_environment(plan) && experiment.has_network_interface() && !experiment.snapshot_id) {
    if (plan.project_environment->fits_a_snapshot) {
      co_await build_apart(self, owner, plan, caller, is_disposable);
    } else {
      experiment.warnings.emplace_back(
          "The environment's build had the sandbox's own network, since this back end cannot copy it.");
    }
  }
  auto due = co_await make_sandbox(self, owner, plan, caller, is_disposable);
  // An agent can think while the copy is made. A command line would end, and take the copying with it.
  const bool may_wait = self.context().keeps_house && !experiment.entrypoint_job && !experiment.replay_of &&
                        experiment.setup_commands.empty();
  if (!due || may_wait) co_return due;
  co_await save_to_cache(self, experiment, *due, caller);
  co_return std::nullopt;
}

Task<> remove_leftovers(Actor& self, const std::string& id) {
  if (!co_await result_of(self.ask_engine(RemoveSandbox{id}))) remove_when_possible(self.runtime(), id);
  // What was copied so far may be what filled the disk.
  co_await result_of(remove_unused_contents(self));
}

/// Gives the error of the first command that fails.
Task<std::optional<std::string>> run_setup(Actor& self, const ExperimentAddress& owner,
                                           const Experiment& experiment, const Caller& caller) {
  const auto& commands = experiment.setup_commands;
  for (std::size_t index = 0; index < commands.size(); ++index) {
    caller.report(fmt::format("Running setup command {} of {}", index + 1, commands.size()));
    const auto setup = plan_job({.command = commands[index]}, JobKind::setup, experiment, self.settings());
    const auto job = co_await result_of(self.ask(owner, RunDuringCreation{experiment, setup}, caller));
    if (job && job->exit_code == 0) continue;
    const auto cause = !job ? job.error().message
                       : job->exit_code
                           ? fmt::format("It exited with {}; get_job_result with job_id {} has its output.",
                                         *job->exit_code, job->id)
                           : job->error.value_or("");
    co_return fmt::format("Setup command {} of {} failed ('{}'). {}", index + 1, commands.size(),
                          abbreviate(commands[index], 80), cause);
  }
  co_return std::nullopt;
}

}  // namespace

Task<ExperimentPlan> plan_creation(Actor& self, ExperimentWish wish) {
  const auto& settings = self.settings();
  wish.project_path = co_await self.offload([path = wish.project_path, &settings] {
    return path ? std::optional(project::resolve_project(*path, settings)) : std::nullopt;
  });
  if (!is_given(wish.from_snapshot)) co_return plan_experiment(wish, settings);
  const auto snapshot = co_await self.read_store(store::find_snapshot, std::string(trim(*wish.from_snapshot)),
                                                 wish.project_path);
  co_return plan_from_snapshot(wish, snapshot, settings);
}

Task<Provisioned> provision(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan,
                            const Caller& caller) {
  auto& experiment = plan.experiment;
  bool is_disposable = plan.spare != nullptr;
  auto planned = plan;
  planned.spare = nullptr;
  auto made = co_await result_of(build_and_make(self, owner, plan, caller, is_disposable));
  // The cached environment's image was removed from outside, or the project has outgrown it.
  for (int tries_left = 3; tries_left > 0 && !made && made.error().code == ErrorCode::snapshot_not_found &&
                           has_environment(plan) && experiment.snapshot_id;
       --tries_left) {
    co_await self.ask_engine(RemoveSandbox{experiment.id});
    const auto entry = experiment.snapshot_id;
    plan = planned;
    experiment.snapshot_id = entry;
    co_await drop_from_cache(self, plan);
    made = co_await result_of(build_and_make(self, owner, plan, caller, is_disposable));
  }
  if (!made) {
    if (is_disposable) co_await remove_leftovers(self, experiment.id);
    throw Error(made.error());
  }
  // A sandbox with no project and an environment is the very one that discovers.
  if (experiment.project_path || !has_environment(plan))
    co_await result_of(discover_registries(self, experiment));
  // Before the setup commands, which may need it. If this fails, the next call tries again.
  co_await result_of(self.ask(owner, StartEntrypoint{experiment}));

  if (experiment.replay_of) {
    const auto replayed = co_await result_of(replay_history(self, owner, experiment, caller));
    if (!replayed) experiment.error = "The replay stopped early. " + replayed.error().message;
  } else if (const auto failure = co_await run_setup(self, owner, experiment, caller)) {
    experiment.error = failure;
    experiment.warnings.push_back(*failure + " Any later ones were not run; the sandbox is live.");
  }
  co_return Provisioned{experiment, *made};
}

Created load_created(Database& database, const std::string& id) {
  Created created{store::load_experiment(database, id)};
  created.replay = store::load_replay(database, created.experiment);
  if (created.replay) return created;
  created.setup_jobs = store::load_jobs(database, id, kMiB);
  std::erase_if(created.setup_jobs, [](const Job& job) { return job.kind != JobKind::setup; });
  return created;
}

Created store_outcome(Database& database, const std::string& id, const Result<Provisioned>& made) {
  auto experiment = made ? made->experiment : store::load_experiment(database, id);
  if (!made) experiment.error = "[" + name_of(made.error().code) + "] " + made.error().message;
  store::update_experiment(database, experiment);
  store::note_use(database, id);
  store::transition(database, id, experiment.error ? ExperimentStatus::failed : ExperimentStatus::ready,
                    experiment.error.value_or("the sandbox is ready"));
  return load_created(database, id);
}

}  // namespace sandbox::actors

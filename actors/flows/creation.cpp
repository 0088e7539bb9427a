#include "actors/flows/creation.hpp"

#include <fmt/format.h>

#include "actors/flows/job_planning.hpp"
#include "actors/flows/origin.hpp"
#include "actors/flows/recovery.hpp"
#include "actors/flows/replay.hpp"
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

Error destroyed_meanwhile(const std::string& id) {
  return {ErrorCode::experiment_destroyed,
          fmt::format("Experiment {} was destroyed while it was being created.", id),
          {{"experiment_id", id}}};
}

/// A pull can take minutes, and others may want it, so a cancellation only stops the waiting.
Task<> ensure_image(Actor& self, const Experiment& experiment, const Caller& caller) {
  auto [image, reply] = self.expect<Done>({.on_progress = caller.on_progress});
  const std::stop_callback on_cancel(caller.cancellation,
                                     [&] { reply.fail(destroyed_meanwhile(experiment.id)); });
  send(self.runtime().docker_client(), EnsureImage{experiment.base_image},
       Reply<Done>(Reply<Done>::Receiver(reply), reply.caller()));
  co_await image;
}

void store_sandbox(Database& database, const Experiment& experiment, const project::Inherited& files,
                   const std::optional<Job>& entrypoint) {
  store::update_experiment(database, experiment);
  store::note_use(database, experiment.id);
  if (!experiment.is_bind_mounted()) store::add_baseline(database, experiment.id, files.import.baseline);
  if (const auto& reset = files.reset) {
    store::record_sync(database, StepKind::reset, *reset->baseline, reset->changes, reset->outcome);
  } else if (experiment.snapshot_id && !experiment.is_bind_mounted()) {
    store::inherit_merge_bases(database, *experiment.snapshot_id, experiment.id);
  }
  if (entrypoint) store::add_job(database, *entrypoint);
}

/// `is_disposable` says at each moment whether a failure should remove what the engine holds.
Task<> make_sandbox(Actor& self, ExperimentPlan& plan, const Caller& caller, bool& is_disposable) {
  auto& experiment = plan.experiment;
  const auto check_wanted = [&] {
    if (caller.cancellation.stop_requested()) throw destroyed_meanwhile(experiment.id);
  };
  auto origin = co_await choose_origin(self, plan, caller);
  check_wanted();
  if (!experiment.snapshot_id) co_await ensure_image(self, experiment, caller);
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
      co_await fill_workspace(self, experiment, std::move(origin), made.guest, caller));
  if (experiment.project_path) experiment.files_copied = files->import.files_copied;
  experiment.skipped = files->import.skipped;
  append(experiment.warnings, files->import.warnings);
  // One of a replay's steps may make the folder.
  if (!experiment.replay_of) co_await check_runnable(self, experiment, {.workdir = experiment.workdir});
  check_wanted();

  for (;; co_await self.sleep(std::chrono::seconds(1))) {
    const auto stored = co_await result_of(self.write_store(
        [=](Database& database) { store_sandbox(database, experiment, *files, entrypoint); }));
    if (stored) co_return;
    // A container that was taken over is gone, so retry the write rather than destroy the only copy.
    is_disposable = !plan.takes_over || caller.cancellation.stop_requested();
    if (is_disposable || !may_pass(stored.error())) throw Error(stored.error());
  }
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

Task<Experiment> provision(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan,
                           const Caller& caller) {
  auto& experiment = plan.experiment;
  bool is_disposable = plan.spare != nullptr;
  if (const auto made = co_await result_of(make_sandbox(self, plan, caller, is_disposable)); !made) {
    if (is_disposable) co_await remove_leftovers(self, experiment.id);
    throw Error(made.error());
  }
  // Before the setup commands, which may need it. If this fails, the next call tries again.
  co_await result_of(self.ask(owner, StartEntrypoint{experiment}));

  if (experiment.replay_of) {
    const auto replayed = co_await result_of(replay_history(self, owner, experiment, caller));
    if (!replayed) experiment.error = "The replay stopped early. " + replayed.error().message;
  } else if (const auto failure = co_await run_setup(self, owner, experiment, caller)) {
    experiment.error = failure;
    experiment.warnings.push_back(*failure + " Any later ones were not run; the sandbox is live.");
  }
  co_return experiment;
}

Created load_created(Database& database, const std::string& id) {
  Created created{store::load_experiment(database, id)};
  created.replay = store::load_replay(database, created.experiment);
  if (created.replay) return created;
  created.setup_jobs = store::load_jobs(database, id, kMiB);
  std::erase_if(created.setup_jobs, [](const Job& job) { return job.kind != JobKind::setup; });
  return created;
}

Created store_outcome(Database& database, const std::string& id, const Result<Experiment>& made) {
  auto experiment = made ? *made : store::load_experiment(database, id);
  if (!made) experiment.error = "[" + name_of(made.error().code) + "] " + made.error().message;
  store::update_experiment(database, experiment);
  store::note_use(database, id);
  store::transition(database, id, experiment.error ? ExperimentStatus::failed : ExperimentStatus::ready,
                    experiment.error.value_or("the sandbox is ready"));
  return load_created(database, id);
}

}  // namespace sandbox::actors

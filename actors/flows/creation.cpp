#include "actors/flows/creation.hpp"

#include <fmt/format.h>

#include "actors/flows/environments/discovery.hpp"
#include "actors/flows/environments/start_commands.hpp"
#include "actors/flows/job_planning.hpp"
#include "actors/flows/origin.hpp"
#include "actors/flows/recovery.hpp"
#include "actors/flows/replay.hpp"
#include "actors/flows/sandbox_making.hpp"
#include "actors/flows/services/starting.hpp"
#include "project/host/host_tree.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/jobs.hpp"
#include "store/tables/replays.hpp"
#include "store/tables/snapshots.hpp"

namespace sandbox::actors {
namespace {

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
  auto made = co_await result_of(make_sandbox(self, owner, plan, caller, is_disposable));
  // The cached environment's image was removed from outside, or the project has outgrown it.
  for (int tries_left = 3; tries_left > 0 && !made && made.error().code == ErrorCode::snapshot_not_found &&
                           has_environment(plan) && experiment.snapshot_id;
       --tries_left) {
    co_await self.ask_engine(RemoveSandbox{experiment.id});
    const auto entry = experiment.snapshot_id;
    plan = planned;
    experiment.snapshot_id = entry;
    co_await drop_from_cache(self, plan);
    made = co_await result_of(make_sandbox(self, owner, plan, caller, is_disposable));
  }
  if (!made) {
    if (is_disposable) co_await remove_leftovers(self, experiment.id);
    throw Error(made.error());
  }
  // A sandbox with no project and an environment is the very one that discovers.
  if (experiment.project_path || !has_environment(plan))
    co_await result_of(discover_registries(self, experiment));
  co_await start_services(self, owner, experiment, caller);
  // Before the setup commands, which may need them. If this fails, the next call tries again.
  co_await result_of(self.ask(owner, StartLastingJobs{experiment}));
  append(experiment.warnings, co_await run_start_commands(self, owner, plan, caller));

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

#include "actors/flows/creation.hpp"

#include <fmt/format.h>

#include "actors/flows/job_planning.hpp"
#include "actors/flows/snapshots.hpp"
#include "actors/flows/stored_contents.hpp"
#include "project/files/enclosing_root.hpp"
#include "project/host/host_tree.hpp"
#include "project/merge/inheritance.hpp"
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

/// Where a new experiment's files come from. Workers fill it in and use it up, one after another.
struct Origin {
  /// The baseline of a snapshot, whose image has the files, or of the original of a replay.
  std::optional<Baseline> inherited;
  /// Otherwise, the host's files. With no project, there are none.
  project::Selection selection;
  /// A read-only workspace is copied before the sandbox starts, since that cannot write there.
  project::Import read_only_copy;
};

/// Waits for the snapshot if there is one, and adds its warnings to the plan's experiment.
Task<std::shared_ptr<Origin>> choose_origin(Actor& self, ExperimentPlan& plan, const Caller& caller) {
  auto& experiment = plan.experiment;
  const auto origin = std::make_shared<Origin>();
  if (experiment.snapshot_id) {
    caller.report("Waiting for the copy of its files");
    const auto snapshot = co_await await_snapshot(self, *experiment.snapshot_id, caller.cancellation);
    // Nobody else is told of one that was made for forks.
    if (!snapshot.name && snapshot.is_retired) append(experiment.warnings, snapshot.warnings);
  }
  if (const auto source = experiment.snapshot_id ? experiment.snapshot_id : experiment.replay_of;
      source && !experiment.is_bind_mounted()) {
    origin->inherited = co_await self.read_store(
        experiment.snapshot_id ? store::load_snapshot_baseline : store::load_first_baseline, *source);
  }
  if (!origin->inherited) caller.report("Choosing the project's files");
  experiment.root_notice = co_await self.offload([plan, origin, &context = self.context()] {
    if (origin->inherited) {
      project::check_still_allowed(plan.experiment, *origin->inherited, context.state, context.settings);
    } else {
      origin->selection = project::select_files(plan.experiment, plan.files, context.settings);
    }
    return project::notice_of_enclosing_root(plan.experiment, context.settings);
  });
  if (experiment.root_notice) experiment.warnings.push_back(*experiment.root_notice);
  co_return origin;
}

SandboxSpec spec_for(const ExperimentPlan& plan, const std::shared_ptr<Origin>& origin,
                     const Caller& caller) {
  SandboxSpec spec{.ref = ref_to(plan.experiment),
                   .environment = plan.environment,
                   .takes_over = plan.takes_over,
                   .runs_entrypoint = plan.run_entrypoint,
                   .progress = caller.on_progress,
                   .cancellation = caller.cancellation};
  if (plan.experiment.is_bind_mounted()) {
    spec.fill_workspace = [root = *plan.experiment.project_path, origin,
                           progress = spec.progress](Guest& guest) {
      origin->read_only_copy = project::copy_for_reading(root, origin->selection, guest, progress);
    };
  }
  return spec;
}

struct FilledWorkspace : project::Inherited {
  /// Until the baseline is stored.
  ContentsLease lease;
};

Task<FilledWorkspace> fill_workspace(Actor& self, const ExperimentPlan& plan,
                                     const std::shared_ptr<Origin>& origin,
                                     const std::shared_ptr<Guest>& guest, const Caller& caller) {
  const auto& experiment = plan.experiment;
  if (experiment.is_bind_mounted()) co_return {{std::move(origin->read_only_copy)}};
  // The files of a sandbox of `run_sandbox` are not followed.
  if (experiment.identifier && !origin->inherited)
    co_return {{{.baseline = {.rules = origin->selection.rules}}}};
  auto lease = co_await lease_contents(self);
  if (!origin->inherited) caller.report("Copying the project", 0);
  auto files =
      co_await self.offload([=, takes_current_tree = plan.takes_current_tree, progress = caller.on_progress,
                             &context = self.context()]() -> project::Inherited {
        if (origin->inherited) {
          return project::inherit_files(experiment, std::move(*origin->inherited), takes_current_tree, *guest,
                                        context.state, context.settings);
        }
        return {project::import_project(experiment.project_path.value_or(""), std::move(origin->selection),
                                        *guest, context.state, context.settings, progress)};
      });
  co_return {std::move(files), std::move(lease)};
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
  const auto origin = co_await choose_origin(self, plan, caller);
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
      co_await fill_workspace(self, plan, origin, made.guest, caller));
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

/// For an engine that is away. After some minutes, the work is left to the sweep.
Task<> keep_trying_to_remove(Actor& self, std::string experiment_id) {
  for (int tries_left = 30; tries_left > 0; --tries_left) {
    co_await self.sleep(std::chrono::seconds(10));
    if (co_await result_of(self.ask_engine(RemoveSandbox{experiment_id}))) break;
  }
}

Task<> remove_leftovers(Actor& self, const std::string& id) {
  if (!co_await result_of(self.ask_engine(RemoveSandbox{id}))) {
    send(self.runtime().registry(),
         StartChild{"removal", [id](Actor& child) { child.launch(keep_trying_to_remove(child, id)); }});
  }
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

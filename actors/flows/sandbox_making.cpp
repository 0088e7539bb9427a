#include "actors/flows/sandbox_making.hpp"

#include <fmt/format.h>

#include "actors/flows/environments/build.hpp"
#include "actors/flows/environments/refresh.hpp"
#include "actors/flows/environments/start_commands.hpp"
#include "actors/flows/images.hpp"
#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/job_planning.hpp"
#include "actors/flows/origin.hpp"
#include "actors/flows/recovery.hpp"
#include "project/environment/plan.hpp"
#include "project/environment/workspace.hpp"
#include "store/tables/applies.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/file_writes.hpp"
#include "store/tables/jobs.hpp"
#include "store/tables/snapshots.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

Task<> ensure_images(Actor& self, const ExperimentPlan& plan, const Caller& caller) {
  for (const auto& name : environment::images_of(plan))
    co_await ensure_image(self, plan.experiment, name, caller);
}

/// An environment whose image cannot be had is planned again, on another.
Task<> ensure_planned_image(Actor& self, ExperimentPlan& plan, const Caller& caller) {
  while (!plan.experiment.snapshot_id) {
    const auto ensured = co_await result_of(ensure_images(self, plan, caller));
    if (ensured) co_return;
    const auto& cause = ensured.error();
    if (caller.cancellation.stop_requested() || cause.code == ErrorCode::docker_unavailable)
      throw Error(cause);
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
  if (experiment.parent_id) store::inherit_lasting_jobs(database, *experiment.snapshot_id, experiment.id);
}

class SandboxMaker {
 public:
  SandboxMaker(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan, const Caller& caller,
               bool& is_disposable)
      : self_(self),
        owner_(owner),
        plan_(plan),
        experiment_(plan.experiment),
        caller_(caller),
        is_disposable_(is_disposable) {}

  Task<std::optional<DueEntry>> run() {
    // An environment's files are chosen already, so the pull cannot be in vain.
    if (has_environment(plan_)) co_await ensure_planned_image(self_, plan_, caller_);
    // A project may be refused, which should not cost a pull.
    auto origin = co_await choose_origin(self_, plan_, caller_);
    check_wanted();
    if (!has_environment(plan_) && !experiment_.snapshot_id)
      co_await ensure_image(self_, experiment_, experiment_.base_image, caller_);
    if (has_environment(plan_)) co_await consult_cache(origin);
    // The proxy bounds a build only where it is the one way out.
    if (has_environment(plan_) && experiment_.has_network_interface() &&
        (!experiment_.snapshot_id || may_refresh_run_steps(plan_))) {
      if (plan_.project_environment->fits_a_snapshot) {
        origin = co_await build_apart(std::move(origin));
      } else {
        experiment_.warnings.emplace_back(
            "The environment's build had the sandbox's own network, since this back end cannot copy it.");
      }
    }
    const auto files = co_await start_and_fill(std::move(origin));
    co_await keep_record(experiment_, files);
    // An agent can think while the copy is made. A command line would end, and take the copying with it.
    const bool may_wait = self_.context().keeps_house && !entrypoint_ && !experiment_.replay_of &&
                          experiment_.setup_commands.empty() && start_steps_of(plan_).empty() &&
                          experiment_.services.empty();
    auto due = take_due_entry(*files);
    if (!due || may_wait) co_return due;
    co_await save_to_cache(self_, experiment_, *due, caller_);
    co_return std::nullopt;
  }

 private:
  using Files = std::shared_ptr<const FilledWorkspace>;

  void check_wanted() const {
    if (caller_.cancellation.stop_requested()) throw destroyed_meanwhile(experiment_.id);
  }

  Task<> consult_cache(Origin& origin) {
    keys_ = co_await find_keys(self_, plan_);
    const bool was_cached = experiment_.environment.cached;
    right_to_cache_ = co_await await_cache(self_, plan_, keys_, caller_);
    if (experiment_.environment.cached != was_cached)
      co_await choose_files_again(self_, experiment_, plan_.files, origin);
  }

  Task<Files> start_and_fill(Origin origin) {
    check_wanted();
    caller_.report("Starting the sandbox");
    is_disposable_ = true;
    const auto made = co_await self_.ask_engine(
        CreateSandbox{spec_for(plan_, origin, self_.context(), caller_), std::move(plan_.spare)});
    check_wanted();
    if (!made.was_spare) plan_.preparation = {};
    // An environment's first step ends the stock.
    if (auto* host = std::get_if<CopiedProject>(&origin); host != nullptr && !has_environment(plan_))
      host->stocked = plan_.preparation.stock;
    experiment_.sandbox = made.sandbox;
    experiment_.limits = made.limits;
    add_new_warnings(made.warnings);
    if (plan_.run_entrypoint)
      experiment_.entrypoint_job = entrypoint_.emplace(plan_entrypoint(made.entrypoint, experiment_)).id;

    auto files = std::make_shared<const FilledWorkspace>(
        co_await fill_sandbox(self_, owner_, plan_, std::move(origin), made.guest, keys_, caller_));
    if (experiment_.project_path) experiment_.files_copied = files->import.files_copied;
    experiment_.skipped = files->import.skipped;
    add_new_warnings(files->import.warnings);
    // One of a replay's steps may make the folder.
    if (!experiment_.replay_of) co_await check_runnable(self_, experiment_, {.workdir = experiment_.workdir});
    check_wanted();
    made.guest->expect(plan_job({.command = "true"}, JobKind::command, experiment_, self_.settings()));
    co_return files;
  }

  void add_new_warnings(const Strings& warnings) {
    for (const auto& warning : warnings) {
      if (std::ranges::count(experiment_.warnings, warning) == 0) experiment_.warnings.push_back(warning);
    }
  }

  Task<> keep_record(Experiment record, Files files) {
    const auto write = [=, entrypoint = entrypoint_](Database& database) {
      store_sandbox(database, record, *files, entrypoint);
    };
    for (;; co_await self_.sleep(std::chrono::seconds(1))) {
      const auto stored = co_await result_of(self_.write_store(write));
      if (stored) break;
      // A container that was taken over is gone, so retry the write rather than destroy the only copy.
      is_disposable_ = !plan_.takes_over || caller_.cancellation.stop_requested();
      if (is_disposable_ || !may_pass(stored.error())) throw Error(stored.error());
    }
  }

  std::optional<DueEntry> take_due_entry(const FilledWorkspace& files) {
    auto right = std::exchange(right_to_cache_, nullptr);
    if (!right || experiment_.environment.status != EnvironmentStatus::ready ||
        !environment::has_planned_inputs(experiment_.environment, files.import.baseline)) {
      return std::nullopt;
    }
    return DueEntry{std::move(right), keys_.cache, files.read_paths};
  }

  /// Runs the environment's steps in a sandbox with no network of its own, and has the plan start from a copy
  /// of that. Gives the files that it had, for which no step is due.
  Task<Origin> build_apart(Origin origin) {
    // A spare has the network that the call asks for.
    if (std::exchange(plan_.spare, nullptr)) co_await self_.ask_engine(RemoveSandbox{experiment_.id});
    const auto network_mode = std::exchange(experiment_.network_mode, NetworkMode::none);
    const bool runs_entrypoint = std::exchange(plan_.run_entrypoint, false);
    auto variables = std::exchange(plan_.environment, {});

    const auto files = co_await start_and_fill(std::move(origin));
    // With no record of this container, it is removed if the server dies.
    auto record = experiment_;
    record.sandbox.reset();
    co_await keep_record(std::move(record), files);
    if (const auto due = take_due_entry(*files)) co_await save_to_cache(self_, experiment_, *due, caller_);
    co_await start_from_own_build(self_, experiment_, files->is_ahead_of_cache);
    co_await self_.ask_engine(RemoveSandbox{experiment_.id});

    experiment_.network_mode = network_mode;
    plan_.run_entrypoint = runs_entrypoint;
    plan_.environment = std::move(variables);
    auto baseline = std::make_shared<Baseline>(files->import.baseline);
    std::erase_if(baseline->entries, [](const BaselineEntry& entry) { return entry.from_image; });
    co_return StoredTree{std::move(baseline)};
  }

  Actor& self_;
  const ExperimentAddress& owner_;
  ExperimentPlan& plan_;
  Experiment& experiment_;
  const Caller& caller_;
  bool& is_disposable_;
  EnvironmentKeys keys_;
  std::shared_ptr<store::ExperimentLock> right_to_cache_;
  std::optional<Job> entrypoint_;
};

}  // namespace

Task<std::optional<DueEntry>> make_sandbox(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan,
                                           const Caller& caller, bool& is_disposable) {
  co_return co_await SandboxMaker(self, owner, plan, caller, is_disposable).run();
}

}  // namespace sandbox::actors

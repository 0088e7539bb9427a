#include "actors/flows/environments/build.hpp"

#include <fmt/format.h>

#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/networks.hpp"
#include "project/environment/freshness.hpp"
#include "project/environment/steps.hpp"
#include "project/environment/workspace.hpp"
#include "store/tables/snapshots.hpp"

namespace sandbox::actors {
namespace {

using environment::Stage;

Task<Baseline> settle_workspace(Actor& self, const Experiment& experiment, Baseline imported) {
  return in_sandbox(self, experiment,
                    [imported = std::move(imported), &context = self.context()](Guest& guest) {
                      auto settled = imported;
                      project::settle_baseline(settled, guest, context.state, context.settings);
                      return settled;
                    });
}

class EnvironmentBuilder {
 public:
  EnvironmentBuilder(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan, const Caller& caller)
      : self_(self),
        owner_(owner),
        experiment_(plan.experiment),
        plan_(plan.project_environment),
        caller_(caller) {}

  Task<FilledWorkspace> run(Origin origin, const std::string& registries_key) {
    co_await begin_downloads(self_, experiment_, registries_key);
    co_await prepare();
    // The project's own steps could point a package manager at any host. Ours may have to install it first.
    const bool has_own_steps = plan_->recipe.source != EnvironmentSource::manifests;
    if (has_own_steps) co_await discover(registries_key);
    co_await run_stage(Stage::system);
    if (!has_own_steps) co_await discover(registries_key);

    co_await change_workspace(environment::write_manifests);
    co_await run_stage(Stage::fetch);
    co_await run_stage(Stage::install);

    co_await set_download_access(self_, experiment_, Access::offline);
    co_await change_workspace(environment::remove_stand_ins);
    const auto guest = (co_await self_.ask_engine(Connect{ref_to(experiment_)})).guest;
    auto files = co_await fill_workspace(self_, experiment_, std::move(origin), guest, caller_);
    co_await run_stage(Stage::source);
    files.import.baseline = co_await settle(std::move(files.import.baseline));
    co_await end_downloads(self_, experiment_);
    outcome().status = outcome().failure ? EnvironmentStatus::failed : EnvironmentStatus::ready;
    co_return files;
  }

 private:
  ProjectEnvironment& outcome() { return experiment_.environment; }

  Task<Done> change_workspace(void (*change)(const EnvironmentPlan&, Guest&)) {
    return in_sandbox(self_, experiment_, [change, plan = plan_](Guest& guest) { change(*plan, guest); });
  }

  void begin(std::string activity) {
    activity_ = std::move(activity);
    caller_.report(activity_);
  }

  Task<> prepare() {
    begin("Preparing the environment");
    const auto make_folder = fmt::format("mkdir -p {0} && chmod 1777 {0}", kEnvironmentFolder);
    // A step that needs the folder says so itself.
    co_await run_job({.command = make_folder, .access = Access::offline, .user = "root"});
    if (plan_->mirror_script.empty()) co_return;
    const environment::Step step{.command = "point the package managers at the user's registries",
                                 .script = plan_->mirror_script,
                                 .access = Access::offline};
    if (const auto job = co_await run_job(step); job.exit_code != 0) note_failure(step, job);
  }

  Task<> discover(const std::string& key) {
    if (plan_->discovery.empty() || co_await knows_registries(self_, key)) co_return;
    begin("Finding the package registries");
    for (auto step : plan_->discovery) {
      if (environment::access_for(step, self_.settings()) == Access::offline) co_return;
      // The project's variables could name any host.
      step.variables = step.variables.value_or(Strings());
      co_await run_job(step, true);
    }
  }

  Task<> run_stage(Stage stage) {
    const auto& steps = plan_->recipe.steps;
    for (const auto& step : steps) {
      if (step.stage != stage || stopped_.contains(step.toolchain) || stopped_.contains("")) continue;
      begin(fmt::format("Building the environment, step {} of {}: {}", outcome().steps.size() + 1, steps.size(),
                        printable(abbreviate(step.command, 80))));
      const auto job = co_await run_job(step);
      outcome().steps.push_back({step.command, job.id, job.exit_code});
      // A step that was killed may have left half of what the next build would take for whole.
      if (job.exit_code != 0 && (!step.may_fail || !job.exit_code || job.oom_killed)) note_failure(step, job);
    }
  }

  void note_failure(const environment::Step& step, const Job& job) {
    stopped_.insert(step.toolchain);
    auto& failure = outcome().failure;
    failure = (failure ? *failure + " " : "") + environment::explain_failure(step, job, self_.settings());
  }

  Task<Job> run_job(const environment::Step& step, bool learns = false) {
    const auto& settings = self_.settings();
    co_await set_download_access(self_, experiment_, environment::access_for(step, settings), learns);
    const RunDuringCreation request{experiment_, environment::plan_step(step, experiment_, settings)};
    const auto report = [caller = caller_, activity = activity_](const Progress& made) {
      caller.report(activity + "; " + made.text);
    };
    auto job = co_await self_.ask(owner_, request, {.on_progress = report, .cancellation = caller_.cancellation});
    if (caller_.cancellation.stop_requested()) throw destroyed_meanwhile(experiment_.id);
    // What it left running would have the next step's network, and then the source.
    co_await in_sandbox(self_, experiment_, &Guest::kill_strays);
    co_return job;
  }

  Task<Baseline> settle(Baseline imported) {
    auto baseline = co_await settle_workspace(self_, experiment_, std::move(imported));
    if (const auto script = environment::note_built(outcome(), baseline); !script.empty()) {
      co_await run_job({.command = "note what was built", .script = script, .access = Access::offline});
    }
    co_return baseline;
  }

  Actor& self_;
  const ExperimentAddress& owner_;
  Experiment& experiment_;
  std::shared_ptr<const EnvironmentPlan> plan_;
  const Caller& caller_;
  std::string activity_;
  /// The toolchains with a failed step. The empty name stands for all.
  std::set<std::string> stopped_;
};

/// An earlier build's own files would be taken for the project's.
void drop_installed_files(Origin& origin) {
  if (auto* tree = std::get_if<StoredTree>(&origin)) {
    std::erase_if(tree->baseline->entries, [](const BaselineEntry& entry) { return entry.from_image; });
  }
}

}  // namespace

Task<FilledWorkspace> build_environment(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan,
                                        Origin origin, const std::string& registries_key,
                                        const Caller& caller) {
  drop_installed_files(origin);
  co_return co_await EnvironmentBuilder(self, owner, plan, caller).run(std::move(origin), registries_key);
}

Task<FilledWorkspace> refresh_environment(Actor& self, const ExperimentAddress& owner,
                                          const Experiment& experiment, Origin origin,
                                          const std::string& registries_key, const Caller& caller) {
  drop_installed_files(origin);
  co_await use_registries(self, experiment, registries_key);
  auto lease = co_await lease_contents(self);
  const auto cached = co_await self.read_store([id = experiment.snapshot_id.value()](Database& database) {
    return std::make_shared<Baseline>(store::load_snapshot_baseline(database, id).value());
  });
  const auto from = std::make_shared<Origin>(std::move(origin));
  auto import = co_await in_sandbox(self, experiment, [=, &context = self.context()](Guest& guest) {
    auto* host = std::get_if<CopiedProject>(from.get());
    auto now = host != nullptr ? project::read_project(*experiment.project_path, std::move(host->selection),
                                                       context.state)
                               : project::Import{*std::get<StoredTree>(*from).baseline,
                                                 experiment.files_copied.value_or(0), experiment.skipped};
    now.baseline = environment::catch_up(experiment, *cached, std::move(now.baseline), guest, context.state,
                                         context.settings);
    return now;
  });

  // Or any command would find what was built from the source of another day.
  const auto rebuilds = environment::rebuilds_between(experiment, *cached, import.baseline);
  for (const auto& step : rebuilds) {
    caller.report("Building the edited source: " + printable(abbreviate(step.command, 80)));
    const RunDuringCreation request{experiment, environment::plan_step(step, experiment, self.settings())};
    const auto job = co_await self.ask(owner, request, caller);
    if (job.exit_code == 0) continue;
    import.warnings.push_back(environment::explain_failure(step, job, self.settings()) +
                              " What it builds is from older source, until it succeeds.");
  }
  if (!rebuilds.empty())
    import.baseline = co_await settle_workspace(self, experiment, std::move(import.baseline));
  co_return {{std::move(import)}, std::move(lease)};
}

}  // namespace sandbox::actors

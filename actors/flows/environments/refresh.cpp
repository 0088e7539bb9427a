#include "actors/flows/environments/refresh.hpp"

#include "actors/flows/environments/step_runner.hpp"
#include "actors/flows/history.hpp"
#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/networks.hpp"
#include "project/environment/freshness.hpp"
#include "project/environment/reads.hpp"
#include "project/environment/steps.hpp"
#include "project/environment/workspace.hpp"
#include "project/files/stamps.hpp"
#include "project/history/delivery.hpp"
#include "store/tables/environments.hpp"

namespace sandbox::actors {
namespace {

struct CaughtUp {
  project::Import import;
  /// Or any command would find what was built from the source of another day.
  std::vector<environment::Step> steps_due;
};

project::Import read_origin_files(const Experiment& experiment, Origin& origin, Contents& contents) {
  if (auto* host = std::get_if<CopiedProject>(&origin)) {
    return project::read_project(experiment.project_path.value(), std::move(host->selection), contents);
  }
  return {*std::get<StoredTree>(origin).baseline, experiment.files_copied.value_or(0), experiment.skipped};
}

CaughtUp catch_up_with(Origin& origin, const project::PackedHistory& packed, const ExperimentPlan& plan,
                       store::BuiltFrom& cached, Guest& guest, const Context& context) {
  using environment::OnEdit;
  const auto& experiment = plan.experiment;
  const auto depot = depot_of(context);
  CaughtUp now{read_origin_files(experiment, origin, context.state)};
  auto& baseline = now.import.baseline;
  if (std::holds_alternative<CopiedProject>(origin)) baseline.history = packed.history;
  append(now.import.warnings, packed.warnings);
  auto edits = environment::edits_between(cached.baseline, baseline);
  const bool has_edits = !edits.empty();
  const bool has_commits = project::describes_otherwise(cached.baseline.history, baseline.history, depot);
  if (has_commits) edits.emplace_back(environment::kRepositoryMark);
  if (environment::would_read(cached.read_paths, experiment.environment.inputs, cached.baseline, edits)) {
    throw Error(ErrorCode::snapshot_not_found,
                "The cached environment was built from files that have changed.");
  }
  project::send_history(baseline.history, cached.baseline.history, guest, depot);
  auto rebuilds = has_edits ? environment::rebuilds_between(experiment, cached.baseline, baseline)
                            : std::vector<environment::Step>();
  project::renew_stamps(cached.baseline,
                        plan.preparation.stamps
                            ? *plan.preparation.stamps
                            : project::find_stamps(cached.baseline, guest, context.settings));
  baseline = environment::catch_up(experiment, std::move(cached.baseline), std::move(baseline), guest,
                                   context.state, context.settings);
  std::ranges::copy_if(plan.project_environment->recipe.steps, std::back_inserter(now.steps_due),
                       [&](const environment::Step& step) {
                         return (!edits.empty() && step.has(OnEdit::repeat)) ||
                                (has_commits && step.has(OnEdit::repeat_on_commit));
                       });
  std::ranges::move(rebuilds, std::back_inserter(now.steps_due));
  return now;
}

}  // namespace

bool may_refresh_run_steps(const ExperimentPlan& plan) {
  const auto& recipe = plan.project_environment->recipe;
  const auto repeats = [](const environment::Step& step) {
    return step.has(environment::OnEdit::repeat) || step.has(environment::OnEdit::repeat_on_commit);
  };
  return !recipe.rebuilds.empty() || std::ranges::any_of(recipe.steps, repeats);
}

Task<FilledWorkspace> refresh_environment(Actor& self, const ExperimentAddress& owner,
                                          const ExperimentPlan& plan, Origin origin,
                                          const std::string& registries_key, const Caller& caller) {
  const auto& experiment = plan.experiment;
  co_await use_registries(self, experiment, registries_key);
  auto lease = co_await lease_contents(self);
  const auto cached = std::make_shared<store::BuiltFrom>(
      co_await self.read_store(store::load_built_from, experiment.snapshot_id.value()));
  auto* host = std::get_if<CopiedProject>(&origin);
  const auto wish = host != nullptr ? wish_for_history(experiment, host->selection) : std::nullopt;
  const auto packed = co_await pack_history(self, wish, host != nullptr ? std::move(host->reading) : nullptr);
  auto [import, steps_due] = co_await in_sandbox(
      self, experiment,
      [=, from = std::make_shared<Origin>(std::move(origin)), &context = self.context()](Guest& guest) {
        return catch_up_with(*from, packed, plan, *cached, guest, context);
      });
  if (!steps_due.empty()) {
    StepRunner steps(self, owner, experiment, caller);
    co_await begin_downloads(self, experiment, registries_key);
    for (const auto& step : steps_due) {
      steps.begin("Building the edited source: " + printable(abbreviate(step.command, 80)));
      const auto job = co_await steps.run(step);
      if (job.exit_code == 0) continue;
      import.warnings.push_back(environment::explain_failure(step, job, self.settings()) +
                                " What it builds may be from older source, until it succeeds.");
    }
    import.baseline = co_await steps.settle(std::move(import.baseline));
    co_await end_downloads(self, experiment);
  }
  co_return {{std::move(import)}, std::move(lease), {}, !steps_due.empty()};
}

}  // namespace sandbox::actors

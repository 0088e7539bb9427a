#include "actors/flows/environments/planning.hpp"

#include "actors/flows/environments/cache.hpp"
#include "project/environment/plan.hpp"
#include "project/environment/service_plan.hpp"
#include "project/files/lending.hpp"
#include "store/tables/replays.hpp"

namespace sandbox::actors {

Task<> plan_environment(Actor& self, ExperimentPlan& plan) {
  const auto& experiment = plan.experiment;
  const bool has_environment = experiment.environment.choice != kNoEnvironment;
  const bool borrows = experiment.is_on_host() && experiment.project_path && !experiment.is_bind_mounted();
  if ((!has_environment && !borrows && plan.wanted_services.empty()) || experiment.parent_id) co_return;
  std::optional<Baseline> original;
  if (experiment.replay_of)
    original = co_await self.read_store(store::load_first_baseline, *experiment.replay_of);
  plan = co_await self.offload([plan, original, has_environment, borrows,
                                &context = self.context()]() mutable {
    using environment::ProjectTree;
    const auto& root = plan.experiment.project_path;
    auto tree = std::make_shared<const ProjectTree>(
        original ? ProjectTree(*original, context.state)
                 : ProjectTree(root.value_or(""),
                               root ? project::select_files(plan.experiment, plan.files, context.settings)
                                    : project::Selection{}));
    if (borrows) {
      plan.lent_folders = project::choose_lent_folders(
          plan.experiment,
          original ? project::select_files(plan.experiment, plan.files, context.settings) : tree->selection(),
          context.settings);
    }
    // A replay has the original's.
    if (!plan.experiment.replay_of) environment::plan_services(plan, tree->files(), context.settings);
    if (has_environment) environment::plan_environment(plan, std::move(tree), context.settings);
    return plan;
  });
  if (has_environment && plan.project_environment->has_work()) co_await look_in_cache(self, plan);
}

}  // namespace sandbox::actors

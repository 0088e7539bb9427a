#include "actors/flows/environments/planning.hpp"

#include "actors/flows/environments/cache.hpp"
#include "project/environment/plan.hpp"
#include "store/tables/replays.hpp"

namespace sandbox::actors {

Task<> plan_environment(Actor& self, ExperimentPlan& plan) {
  const auto& experiment = plan.experiment;
  if (experiment.environment.choice == kNoEnvironment || experiment.parent_id) co_return;
  std::optional<Baseline> original;
  if (experiment.replay_of)
    original = co_await self.read_store(store::load_first_baseline, *experiment.replay_of);
  plan = co_await self.offload([plan, original, &context = self.context()]() mutable {
    using environment::ProjectTree;
    auto tree = original ? ProjectTree(*original, context.state)
                         : ProjectTree(plan.experiment.project_path.value(),
                                       project::select_files(plan.experiment, plan.files, context.settings));
    environment::plan_environment(plan, std::make_shared<const ProjectTree>(std::move(tree)),
                                  context.settings);
    return plan;
  });
  if (plan.project_environment->has_work()) co_await look_in_cache(self, plan);
}

}  // namespace sandbox::actors

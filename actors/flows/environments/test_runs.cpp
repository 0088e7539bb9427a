#include "actors/flows/environments/test_runs.hpp"

#include "actors/flows/in_sandbox.hpp"
#include "project/environment/freshness.hpp"
#include "store/tables/environments.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {

Task<EnvironmentCheck> check_environment(Actor& self, const Experiment& experiment) {
  const auto& built = experiment.environment;
  EnvironmentCheck check;
  if (built.failure) check.warnings.push_back("The environment is incomplete. " + *built.failure);
  if (built.inputs.empty() && built.rebuilds.empty()) co_return check;

  const auto baseline = co_await self.read_store([id = experiment.id](Database& database) {
    return std::make_shared<const Baseline>(store::load_baseline(database, id).value());
  });
  const auto installed_at = co_await self.read_store(store::last_install, experiment.id, &is_install_command);
  const auto freshness = co_await in_sandbox(self, experiment, [=, &context = self.context()](Guest& guest) {
    return environment::check_freshness(experiment, *baseline, installed_at, guest, context.state,
                                        context.settings);
  });
  check.rebuilds = freshness.rebuilds;
  if (freshness.edited_inputs.empty()) co_return check;
  check.warnings.push_back(environment::out_of_date_warning(experiment, freshness.edited_inputs));
  if (freshness.has_other_dependencies) check.doubt = check.warnings.back();
  co_return check;
}

}  // namespace sandbox::actors

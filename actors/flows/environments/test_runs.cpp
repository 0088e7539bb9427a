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
  const auto freshness =
      co_await in_sandbox(self, experiment, [=, &settings = self.settings()](Guest& guest) {
        return environment::check_freshness(experiment, *baseline, guest, settings);
      });
  check.rebuilds = freshness.rebuilds;
  if (freshness.edited_inputs.empty()) co_return check;
  // An install may edit a manifest as its last act, and the two clocks differ a little.
  constexpr auto kLeeway = 20ms;
  const auto installed_at = co_await self.read_store(store::last_install, experiment.id, &is_install_command);
  if (!installed_at ||
      (*installed_at + kLeeway).time_since_epoch() < std::chrono::nanoseconds(freshness.edited_at_ns)) {
    check.warnings.push_back(environment::out_of_date_warning(experiment, freshness.edited_inputs));
  }
  co_return check;
}

}  // namespace sandbox::actors

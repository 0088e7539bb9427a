#include "actors/flows/environments/discovery.hpp"

#include "actors/flows/environments/cache.hpp"
#include "actors/flows/networks.hpp"
#include "actors/flows/queries.hpp"
#include "core/base/log.hpp"
#include "core/policy/downloads.hpp"
#include "project/environment/plan.hpp"

namespace sandbox::actors {
namespace {

Task<> ask_package_managers(Actor& self, const Experiment& experiment) {
  const auto plan = environment::plan_discovery(experiment.base_image, self.settings());
  const auto key = (co_await find_keys(self, plan)).registries;
  if (!co_await knows_registries(self, key)) {
    const auto& id = plan.experiment.id;
    const auto made = co_await result_of(self.ask(self.runtime().registry(), Enrol{plan}));
    if (made) co_await self.ask_experiment(Destroy{.experiment_id = id, .discard_changes = true});
    co_await perform(self, Forget{id}, {});
    if (!made) throw Error(made.error());
  }
  co_await use_registries(self, experiment, key);
}

}  // namespace

Task<> discover_registries(Actor& self, const Experiment& experiment) {
  if (experiment.network_mode != NetworkMode::downloads || experiment.identifier) co_return;
  if (!listed_hosts(co_await self.ask_engine(ReadNetworkRules{experiment.id}), self.settings()).empty())
    co_return;
  if (const auto asked = co_await result_of(ask_package_managers(self, experiment)); !asked) {
    log::warning("registries_not_found",
                 {{"experiment_id", experiment.id}, {"reason", asked.error().message}});
  }
}

}  // namespace sandbox::actors

#include "actors/flows/environments/discovery.hpp"

#include "actors/flows/environments/cache.hpp"
#include "actors/flows/networks.hpp"
#include "actors/flows/queries.hpp"
#include "core/base/log.hpp"
#include "core/policy/downloads.hpp"
#include "project/environment/plan.hpp"
#include "project/environment/toolchains/toolchains.hpp"
#include "store/tables/networks.hpp"

namespace sandbox::actors {
namespace {

/// Gives the key of what they show.
Task<std::string> ask_package_managers(Actor& self, const std::string& image, const Strings& toolchains,
                                       const Caller& caller) {
  const auto plan = environment::plan_discovery(image, toolchains, self.settings());
  if (!co_await knows_registries(self, (co_await find_keys(self, plan)).registries)) {
    const auto& id = plan.experiment.id;
    const auto made = co_await result_of(
        self.ask(self.runtime().registry(), Enrol{plan},
                 {.on_progress = caller.on_progress, .cancellation = caller.cancellation}));
    if (made) co_await self.ask_experiment(Destroy{.experiment_id = id, .discard_changes = true});
    co_await perform(self, Forget{id}, {});
    if (!made) throw Error(made.error());
  }
  // The image may have been pulled only now.
  co_return (co_await find_keys(self, plan)).registries;
}

}  // namespace

Task<> discover_registries(Actor& self, const Experiment& experiment) {
  if (experiment.network_mode != NetworkMode::downloads || experiment.identifier) co_return;
  if (!listed_hosts(co_await self.ask_engine(ReadNetworkRules{experiment.id}), self.settings()).empty())
    co_return;
  const auto& image = experiment.base_image;
  const auto key = co_await result_of(ask_package_managers(self, image, environment::toolchain_names(), {}));
  if (key) co_await use_registries(self, experiment, *key);
  if (!key) log::warning("registries_not_found", {{"image", image}, {"reason", key.error().message}});
}

Task<> discover_in_own_image(Actor& self, const Toolchain& toolchain, const std::string& key,
                             const Caller& caller) {
  const auto image = environment::image_of(toolchain, self.settings().toolchain_images);
  const auto found = co_await ask_package_managers(self, image, Strings(1, toolchain.name), caller);
  co_await self.write_store(store::copy_learned, found, key);
}

}  // namespace sandbox::actors

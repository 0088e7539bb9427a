#include "actors/flows/networks.hpp"

#include <fmt/format.h>

#include "actors/flows/environments/discovery.hpp"
#include "actors/flows/visits.hpp"
#include "core/policy/downloads.hpp"
#include "project/environment/mirrors/mirrors.hpp"
#include "store/tables/networks.hpp"

namespace sandbox::actors {
namespace {

Task<> change_build_access(Actor& self, const Experiment& experiment, std::optional<Access> access,
                           bool learns) {
  co_await self.write_store(store::set_build_access, experiment.id, access, learns);
  co_await self.ask_engine(EnforceNetwork{ref_to(experiment)});
}

}  // namespace

Task<> begin_downloads(Actor& self, const Experiment& experiment, std::string learned_key) {
  co_await use_registries(self, experiment, std::move(learned_key));
  co_await change_build_access(self, experiment, Access::offline, false);
}

Task<> set_download_access(Actor& self, const Experiment& experiment, Access access, bool learns) {
  return change_build_access(self, experiment, access, learns);
}

Task<> end_downloads(Actor& self, const Experiment& experiment) {
  return change_build_access(self, experiment, std::nullopt, false);
}

Task<bool> knows_registries(Actor& self, std::string learned_key) {
  co_return co_await self.read_store(store::has_learned_since, learned_key,
                                     current_time() - std::chrono::days(7));
}

Task<> use_registries(Actor& self, const Experiment& experiment, std::string learned_key) {
  co_await self.write_store(store::set_learned_key, experiment.id, learned_key);
}

Task<NetworkSet> perform(Actor& self, const Visit& visit, const SetNetwork& request) {
  const auto& id = visit.experiment.id;
  require_sandbox(visit.experiment);
  const auto changed =
      plan_network(visit.experiment, request.network_mode, request.allowed_hosts, self.settings());
  if (!co_await self.ask_engine(EnforceNetwork{ref_to(visit.experiment)})) {
    throw Error(ErrorCode::unsupported,
                fmt::format("An older sandbox-mcp made experiment {}, so its network cannot change. Call "
                            "fork_experiment, and set_network on the fork.",
                            id),
                {{"experiment_id", id}});
  }
  co_await self.write_store(store::set_network, id, changed.network_mode, changed.allowed_hosts);
  co_await discover_registries(self, changed);
  co_await self.ask_engine(EnforceNetwork{ref_to(changed)});

  NetworkSet set{id, changed.network_mode, changed.allowed_hosts};
  if (set.network_mode != NetworkMode::downloads) co_return set;
  set.registries = listed_hosts(co_await self.ask_engine(ReadNetworkRules{id}), self.settings());
  set.warnings = co_await self.offload(
      [&settings = self.settings()] { return environment::read_mirrors(settings).warnings; });
  if (set.registries.empty()) {
    set.warnings.emplace_back(
        "No package registry is known, so nothing can be downloaded. Call again with its host in "
        "allowed_hosts, or "
        "have the user name it in their package manager's settings or in SANDBOX_MCP_ALLOWED_HOSTS.");
  }
  co_return set;
}

}  // namespace sandbox::actors

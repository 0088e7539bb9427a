#include "actors/runs/labelled.hpp"

#include <ranges>

#include "project/files/selection.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {

Task<std::vector<EngineObject>> list_labelled(Actor& self, std::optional<std::string> identifier) {
  auto* finder = self.context().backend.part<FindsByLabel>(self.settings().runs.image);
  if (!self.settings().runs.goes_by_labels || finder == nullptr) co_return {};
  co_return co_await self.use_engine(
      [=](Backend& /*the same*/) { return finder->list_labelled(identifier); });
}

Task<std::vector<EngineObject>> find_by_label(Actor& self, const std::string& identifier) {
  auto found = co_await list_labelled(self, identifier);
  co_return co_await self.read_store([identifier, found = std::move(found)](Database& database) mutable {
    // Another server on this state directory has just made it.
    if (store::find_named(database, identifier)) found.clear();
    std::vector<EngineObject> ranked;
    for (const bool is_leftover : {false, true}) {
      std::ranges::copy_if(found, std::back_inserter(ranked), [&](const EngineObject& it) {
        return store::find_experiment(database, it.experiment_id).has_value() == is_leftover;
      });
    }
    return ranked;
  });
}

Task<> remove_containers(Actor& self, const std::vector<EngineObject>& containers) {
  for (const auto& container : std::views::reverse(containers)) {
    co_await self.use_engine(&Backend::remove, container);
  }
}

Task<> adopt(Actor& self, const EngineObject& container, std::chrono::seconds ttl) {
  const auto& settings = self.settings();
  const auto& labelled = container.labelled.value();
  auto experiment = plan_named_sandbox(labelled.identifier, ttl, settings).experiment;
  experiment.id = container.experiment_id;
  experiment.base_image = labelled.image;
  experiment.sandbox = labelled.sandbox;
  experiment.created_at = labelled.created_at;
  const auto record = [experiment, rules = project::select_files(experiment, {}, settings).rules,
                       capacity = settings.max_concurrent_experiments](Database& database) {
    if (store::find_named(database, experiment.identifier.value())) return true;
    // On record, yet not live: it is what a failed removal left.
    if (store::find_experiment(database, experiment.id)) return false;
    store::add_experiment(database, experiment, capacity);
    store::add_baseline(database, experiment.id, {.rules = rules});
    store::transition(database, experiment.id, ExperimentStatus::ready, "found by its labels");
    return true;
  };
  if (!co_await self.write_store(record)) co_await remove_containers(self, {container});
}

bool is_current(const EngineObject& container, Settings settings) {
  // Taking over makes a new container, which gets these two anyway.
  if (container.experiment_id.empty()) settings.runtime = settings.sandbox_user = std::nullopt;
  return container.labelled.value().sandbox.policy_fingerprint == policy_fingerprint(settings);
}

bool has_expired_by_label(const EngineObject& container, Timestamp now) {
  return container.labelled && container.labelled->expires_at < now &&
         (container.experiment_id.empty() || container.is_stopped);
}

}  // namespace sandbox::actors

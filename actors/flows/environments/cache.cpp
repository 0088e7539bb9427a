#include "actors/flows/environments/cache.hpp"

#include "actors/flows/snapshots.hpp"
#include "core/base/digest.hpp"
#include "core/policy/inheritance.hpp"
#include "project/environment/plan.hpp"
#include "store/tables/environments.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/snapshots.hpp"

namespace sandbox::actors {
namespace {

void start_from(const Snapshot& entry, Experiment& experiment) {
  auto& it = experiment.environment;
  experiment.snapshot_id = it.snapshot_id = entry.id;
  it.steps = entry.source.environment.steps;
  it.status = EnvironmentStatus::ready;
  it.cached = true;
}

}  // namespace

Task<EnvironmentKeys> find_keys(Actor& self, const ExperimentPlan& plan) {
  const auto identify = [names = environment::images_of(plan)](Backend& backend) {
    Strings found;
    for (const auto& name : names) {
      auto* images = backend.part<PullsImages>(name);
      found.push_back(join(
          {backend.serving(name).address(), name, images != nullptr ? images->image_id(name) : ""}, " "));
    }
    return found;
  };
  const auto images = co_await self.use_engine(identify);
  const auto& wanted = *plan.project_environment;
  auto managers = images.front() + wanted.mirror_script + join(wanted.mirror_variables, " ");
  for (const auto& step : wanted.discovery) managers += step.command;
  co_return {sha256_of(join(images, " ") + wanted.key), sha256_of(managers)};
}

Task<> look_in_cache(Actor& self, ExperimentPlan& plan) {
  if (!plan.project_environment->may_be_cached) co_return;
  // The creation itself says what is wrong with the engine.
  const auto keys = co_await result_of(find_keys(self, plan));
  if (!keys) co_return;
  if (const auto entry = co_await self.read_store(store::find_environment, keys->cache)) {
    start_from(*entry, plan.experiment);
  }
}

Task<std::shared_ptr<store::ExperimentLock>> await_cache(Actor& self, ExperimentPlan& plan,
                                                         const EnvironmentKeys& keys, const Caller& caller) {
  if (!plan.project_environment->may_be_cached || plan.experiment.snapshot_id) co_return nullptr;
  const auto take_entry = [key = keys.cache, experiment = plan.experiment](Database& database) mutable {
    if (const auto entry = store::find_environment(database, key)) {
      start_from(*entry, experiment);
      store::update_origin(database, experiment);
      store::link_to_snapshot(database, experiment);
    }
    return experiment;
  };
  auto lock = self.state_directory().try_lock_environment(keys.cache);
  if (!lock) caller.report("Waiting for another build of this environment");
  while (!lock && !caller.cancellation.stop_requested()) {
    co_await self.sleep(50ms);
    lock = self.state_directory().try_lock_environment(keys.cache);
  }
  plan.experiment = co_await self.write_store(take_entry);
  co_return plan.experiment.snapshot_id ? nullptr : lock;
}

Task<> save_to_cache(Actor& self, Experiment& experiment, const DueEntry& due, const Caller& caller) {
  if (self.context().backend.part<SavesSnapshots>(experiment.base_image) == nullptr) co_return;
  caller.report("Saving the environment for next time");
  auto entry = plan_snapshot(experiment, std::nullopt);
  entry.environment_key = due.key;
  const auto saved = co_await result_of(
      store_and_save(self, entry, [id = entry.id, read_paths = due.read_paths](Database& database) {
        store::set_read_paths(database, id, read_paths);
      }));
  if (!saved) experiment.warnings.push_back("The environment was not cached. " + saved.error().message);
  const auto most_bytes = self.settings().max_environment_bytes;
  if (saved && saved->size_bytes <= most_bytes) experiment.environment.snapshot_id = entry.id;
  if (saved && saved->size_bytes > most_bytes) {
    experiment.warnings.push_back("The environment was not cached, since its " +
                                  format_byte_size(*saved->size_bytes) +
                                  " are more than SANDBOX_MCP_MAX_ENVIRONMENT_CACHE_BYTES.");
  }
  // A failure here is left to the next build, or to the sweep.
  co_await result_of(self.write_store(store::trim_environments, most_bytes));
  co_await result_of(release_snapshots(self));
}

Task<> save_after_creation(Actor& self, Experiment& experiment, const DueEntry& due) {
  co_await save_to_cache(self, experiment, due, {});
  co_await self.write_store(store::update_experiment, experiment);
}

Task<> start_from_own_build(Actor& self, Experiment& experiment, bool is_ahead_of_cache) {
  const auto source = experiment;
  experiment.sandbox.reset();
  if (const auto& entry = experiment.environment.snapshot_id; entry && !is_ahead_of_cache) {
    experiment.snapshot_id = entry;
    co_await self.write_store(store::update_origin, experiment);
    co_return;
  }
  auto copy = plan_snapshot(source, std::nullopt);
  copy.is_retired = true;
  copy.environment_key = "";
  experiment.snapshot_id = copy.id;
  co_await store_and_save(self, copy, [experiment](Database& database) {
    store::set_read_paths(database, *experiment.snapshot_id, {});
    store::update_origin(database, experiment);
  });
}

Task<> drop_from_cache(Actor& self, ExperimentPlan& plan) {
  auto& it = plan.experiment.environment;
  const auto id = std::exchange(plan.experiment.snapshot_id, {}).value();
  it.snapshot_id.reset();
  it.steps.clear();
  it.status = EnvironmentStatus::none;
  it.cached = false;
  co_await self.write_store([id, experiment = plan.experiment](Database& database) {
    store::retire_snapshot(database, id);
    store::update_origin(database, experiment);
  });
}

}  // namespace sandbox::actors

#include "actors/flows/sweep.hpp"

#include "actors/flows/host_writes.hpp"
#include "actors/flows/snapshots.hpp"
#include "actors/flows/stored_contents.hpp"
#include "actors/flows/survey.hpp"
#include "core/backend/labels.hpp"
#include "core/base/ids.hpp"
#include "core/base/log.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/file_lists.hpp"
#include "store/tables/histories.hpp"
#include "store/tables/snapshots.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

using Objects = std::vector<EngineObject>;

/// It has no record yet, and its server holds its lock.
bool is_spare(const store::StateDirectory& state, const EngineObject& object) {
  return id_number(object.experiment_id, kExperimentPrefix) && !state.try_lock(object.experiment_id);
}

/// Needs a writing transaction, so that no spare gets its record meanwhile.
bool is_claimed(Database& database, const store::StateDirectory& state, const EngineObject& object) {
  if (object.kind == EngineObject::Kind::snapshot)
    return store::has_snapshot(database, snapshot_of_part(object.id));
  const auto experiment = store::find_experiment(database, object.experiment_id);
  // The sandboxd profile goes by labels alone, and its reaper sees to these.
  if (!experiment) return object.labelled || is_spare(state, object);
  // Its server has died, or else is only reading, and then makes another.
  if (object.role == labels::kFencerRole) return !state.try_lock(object.experiment_id);
  // Its container is not on record yet. If its creator is dead, recovery removes that.
  if (experiment->status == ExperimentStatus::creating) return true;
  const auto is_its_container = [&](const SideService& it) {
    return it.container && it.container->container_id == object.id;
  };
  if (object.role.starts_with(kServiceRolePrefix) &&
      std::ranges::none_of(experiment->services, is_its_container))
    return false;
  return experiment->has_live_sandbox() &&
         (object.kind != EngineObject::Kind::container || !object.role.empty() ||
          object.id == experiment->sandbox->container_id);
}

Objects pick_orphans(Database& database, const store::StateDirectory& state, const Objects& objects,
                     Timestamp listed_at) {
  Objects orphans;
  for (const auto& object : objects) {
    if (!is_claimed(database, state, object)) {
      orphans.push_back(object);
    } else if (object.is_stopped && object.role.empty()) {
      // As after a reboot. It holds no slot from now on.
      store::note_stopped(database, object.experiment_id, listed_at);
    }
  }
  return orphans;
}

Task<> expire_unused(Actor& self) {
  const auto life = self.settings().expire_after;
  const auto since = life.count() == 0 ? Timestamp() : current_time() - life;
  const auto ids = co_await self.write_store([since](Database& database) {
    for (const auto& id : store::snapshots_unused_since(database, since))
      store::retire_snapshot(database, id);
    store::forget_unused_trees(database);
    store::forget_history_caches(database, since);
    return store::sandboxes_unused_since(database, since);
  });
  co_await release_snapshots(self);
  // One at a time, since each sandbox is started to save its patch.
  for (const auto& id : ids) {
    const auto destroyed =
        co_await result_of(self.ask_experiment(Destroy{.experiment_id = id, .unused_since = since}));
    destroyed ? log::info("experiment_expired", {{"experiment_id", id}})
              : log::warning("experiment_not_expired",
                             {{"experiment_id", id}, {"reason", destroyed.error().message}});
  }
}

}  // namespace

Task<> sweep(Actor& self) {
  for (const auto& id : co_await self.read_store(store::experiments_in_flight)) {
    route(self.runtime().registry(), Recover{id}, Reply<Done>::ignored());
  }
  co_await result_of(settle_applies(self));
  co_await self.offload([&state = self.state_directory()] { state.remove_abandoned_drafts(); });
  co_await remove_unused_contents(self);
  co_await remove_orphans(self);
  co_await catch_up(self, co_await self.read_store(store::list_with_sandbox));
  co_await expire_unused(self);
}

Task<std::int64_t> remove_orphans(Actor& self, bool dry_run) {
  // A record is stored before its container is made, so list first: then no new sandbox can look unclaimed.
  const auto listed_at = current_time();
  const auto objects = co_await self.use_engine(&Backend::list, std::nullopt);
  const auto orphans =
      co_await self.write_store(pick_orphans, std::cref(self.state_directory()), objects, listed_at);
  if (dry_run) co_return std::ssize(orphans);
  std::int64_t count = 0;
  // One at a time, since a network can go only after its container.
  for (const auto& object : orphans) {
    const auto removed = co_await result_of(self.use_engine(&Backend::remove, object));
    removed
        ? log::info("orphan_removed", {{"engine_id", object.id}})
        : log::warning("orphan_not_removed", {{"engine_id", object.id}, {"reason", removed.error().message}});
    if (removed) ++count;
  }
  co_return count;
}

}  // namespace sandbox::actors

#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Recovers the experiments of dead servers, removes this instance's containers, networks, images and files
/// that nothing claims, saves unsaved work, and ends the experiments and snapshots that have expired.
Task<> sweep(Actor& self);

/// How long after one sweep the next is due.
std::chrono::milliseconds sweep_interval(const Settings& settings);

/// This instance's containers, networks, volumes and snapshot images that nothing claims.
Task<std::vector<EngineObject>> find_orphans(Actor& self);
/// Gives how many are gone.
Task<std::int64_t> remove_orphans(Actor& self, const std::vector<EngineObject>& orphans);

}  // namespace sandbox::actors

#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Recovers the experiments of dead servers, removes this instance's containers, networks, images and files
/// that nothing claims, saves unsaved work, and ends the experiments and snapshots that have expired.
Task<> sweep(Actor& self);

/// Removes this instance's containers, networks, volumes and snapshot images that nothing claims. Gives how
/// many are gone, or would be.
Task<std::int64_t> remove_orphans(Actor& self, bool dry_run = false);

}  // namespace sandbox::actors

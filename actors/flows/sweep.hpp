#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Recovers the experiments of dead servers, removes this instance's containers, networks, images and files
/// that nothing claims, saves unsaved work, and ends the experiments and snapshots that have expired.
Task<> sweep(Actor& self);

/// Removes this instance's containers, networks, volumes and snapshot images that nothing claims. Gives how
/// many are gone, or would be.
Task<std::int64_t> remove_orphans(Actor& self, bool dry_run = false);

/// Brings the records of these experiments up to date, and wakes no sandbox: it settles what a dead server
/// left unfinished, saves unsaved work, and recovers that of containers which are gone. It never fails.
/// Gives the ids of those whose container is gone.
Task<Strings> catch_up(Actor& self, std::vector<Experiment> experiments);

}  // namespace sandbox::actors

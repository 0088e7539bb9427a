#pragma once

#include "actors/framework/actor.hpp"

// Nothing depends on a clean shutdown: whoever comes next clears up.
namespace sandbox::actors {

/// Kills the jobs of an experiment whose owner died at work, and marks them and it FAILED. Needs its lock.
/// One that the sandboxd profile was still creating is forgotten instead, and so is not found.
Pending<Experiment> recover(Actor& parent, const Experiment& experiment);

/// Recovers every such experiment, removes this instance's containers, networks, images and files that
/// nothing claims, saves unsaved work, and ends the experiments and snapshots that have expired.
void sweep(Actor& self);

/// This instance's containers, networks and snapshot images that nothing claims.
Pending<std::vector<EngineObject>> find_orphans(Actor& self);
/// Gives how many are gone.
Pending<std::int64_t> remove_orphans(Actor& self, std::vector<EngineObject> orphans);

/// How long after one sweep the next is due.
std::chrono::milliseconds sweep_interval(const Settings& settings);

/// For what a failed creation left on an engine that is away. After some minutes, that is left to the sweep.
void remove_when_possible(Runtime& runtime, const std::string& experiment_id);

}  // namespace sandbox::actors

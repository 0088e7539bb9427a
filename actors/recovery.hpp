#pragma once

#include "actors/actor.hpp"

// Nothing depends on a clean shutdown: whoever comes next clears up.
namespace sandbox::actors {

/// Kills the jobs of an experiment whose owner died at work, and marks them and it FAILED. Needs its lock.
Pending<Experiment> recover(Actor& parent, const Experiment& experiment);

/// Recovers every such experiment, and removes this instance's containers and networks that no record claims.
void sweep(Actor& self);

}  // namespace sandbox::actors

#pragma once

#include "actors/framework/actor.hpp"

// Nothing depends on a clean shutdown: whoever comes next clears up.
namespace sandbox::actors {

/// Kills the jobs of an experiment whose owner died at work, and marks them and it FAILED. Needs its lock.
/// One that the sandboxd profile was still creating is forgotten instead, and so is not found.
Task<Experiment> recover(Actor& self, const Experiment& experiment);

/// For what a failed creation left on an engine that is away. After some minutes, that is left to the sweep.
void remove_when_possible(Runtime& runtime, const std::string& experiment_id);

}  // namespace sandbox::actors

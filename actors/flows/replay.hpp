#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Takes a new replay's stored steps, within its creation, and stores how each went. One that differs does
/// not stop the rest.
Task<> replay_history(Actor& self, const ExperimentAddress& owner, const Experiment& replay,
                      const Caller& caller);

}  // namespace sandbox::actors

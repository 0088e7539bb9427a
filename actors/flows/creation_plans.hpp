#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Finds the project and the snapshot that the wish names, and has policy decide on it.
Task<ExperimentPlan> plan_creation(Actor& self, ExperimentWish wish);

}  // namespace sandbox::actors

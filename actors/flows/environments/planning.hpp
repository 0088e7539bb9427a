#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Gives a plan the environment that it asks for, if any, from the cache where that has it.
Task<> plan_environment(Actor& self, ExperimentPlan& plan);

}  // namespace sandbox::actors

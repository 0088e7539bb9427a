#pragma once

#include "actors/flows/visits.hpp"
#include "project/environment/recipe.hpp"

// What a project wants run whenever its sandbox starts, such as a devcontainer's `postStartCommand`.
namespace sandbox::actors {

std::vector<environment::Step> start_steps_of(const ExperimentPlan& plan);

/// Each becomes a job that keeps running, so waking and copying start again one that has left a server. Gives
/// warnings.
Task<Strings> run_start_commands(Actor& self, const ExperimentAddress& owner, const ExperimentPlan& plan,
                                 const Caller& caller);

}  // namespace sandbox::actors

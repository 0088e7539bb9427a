#pragma once

#include "actors/framework/actor.hpp"
#include "project/environment/recipe.hpp"

namespace sandbox::actors {

/// Builds the lender in a sandbox of its own, copies all its loans to the one that `plan` is being built in,
/// and destroys it.
Task<> borrow_from(Actor& self, const environment::Recipe& lender, const ExperimentPlan& plan,
                   const Caller& caller);

}  // namespace sandbox::actors

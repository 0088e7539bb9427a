#pragma once

#include "actors/flows/environments/cache.hpp"

namespace sandbox::actors {

/// Makes the plan's sandbox, gives it its files and its environment, and stores it. Gives the environment's
/// entry if saving that can wait until the creation has been answered.
/// `is_disposable` says at each moment whether a failure should remove what the engine holds.
Task<std::optional<DueEntry>> make_sandbox(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan,
                                           const Caller& caller, bool& is_disposable);

}  // namespace sandbox::actors

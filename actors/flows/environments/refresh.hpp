#pragma once

#include "actors/flows/origin.hpp"

namespace sandbox::actors {

bool may_refresh_run_steps(const ExperimentPlan& plan);

/// Brings a sandbox that started from a cached environment up to the project as it is now. Throws
/// SNAPSHOT_NOT_FOUND if only a new build can.
Task<FilledWorkspace> refresh_environment(Actor& self, const ExperimentAddress& owner,
                                          const ExperimentPlan& plan, Origin origin,
                                          const std::string& registries_key, const Caller& caller);

}  // namespace sandbox::actors

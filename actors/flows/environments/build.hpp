#pragma once

#include "actors/flows/origin.hpp"

namespace sandbox::actors {

/// Has `owner` run the steps, with the project's files coming in between, and notes in the experiment how
/// they went. A failed step is no failure of this. The sandbox must not be stored yet, so that it is removed
/// if the server dies while it has the network of a build.
Task<FilledWorkspace> build_environment(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan,
                                        Origin origin, const std::string& registries_key,
                                        const Caller& caller);

}  // namespace sandbox::actors

#pragma once

#include "actors/requests/experiments.hpp"
#include "actors/requests/lookups.hpp"
#include "actors/requests/queries.hpp"
#include "actors/requests/runs.hpp"

// Everything that the rest of the program can ask of the actors. Each request names its `Response`, and the
// list that it is in decides where it goes.
namespace sandbox::actors {

using Requests =
    List<CreateExperiment>::Plus<ExperimentRequests>::Plus<RunRequests>::Plus<Queries>::Plus<Lookups>;

}  // namespace sandbox::actors

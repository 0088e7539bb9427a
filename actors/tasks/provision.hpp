#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Has a child of `experiment` choose the files, make and fill the sandbox, and run the setup commands.
/// A failed setup command yields the experiment with its `error` set, and the sandbox kept for a look.
/// Any other failure, or the caller's cancellation, leaves nothing in the engine.
Pending<Experiment> provision(Actor& experiment, const ExperimentPlan& plan);

Created load_created(store::Database& database, const std::string& id);
/// Moves the experiment out of CREATING.
Created store_outcome(store::Database& database, const std::string& id, const Result<Experiment>& made);

}  // namespace sandbox::actors

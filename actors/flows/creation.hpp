#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Chooses the files, makes and fills the sandbox, and has `owner` run the setup commands or the replay.
/// A failed setup command yields the experiment with its `error` set, and the sandbox kept for a look.
/// Any other failure, or the caller's cancellation, leaves nothing in the engine.
Task<Experiment> provision(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan,
                           const Caller& caller);

Created load_created(store::Database& database, const std::string& id);
/// Moves the experiment out of CREATING.
Created store_outcome(store::Database& database, const std::string& id, const Result<Experiment>& made);

}  // namespace sandbox::actors

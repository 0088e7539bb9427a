#pragma once

#include "actors/flows/environments/cache.hpp"

namespace sandbox::actors {

/// Finds the project and the snapshot that the wish names, and has policy decide on it.
Task<ExperimentPlan> plan_creation(Actor& self, ExperimentWish wish);

struct Provisioned {
  Experiment experiment;
  /// For `save_after_creation`, before anything runs in the sandbox.
  std::optional<DueEntry> due_entry;
};

/// Chooses the files, makes and fills the sandbox, and has `owner` run the setup commands or the replay.
/// A failed setup command yields the experiment with its `error` set, and the sandbox kept for a look.
/// Any other failure, or the caller's cancellation, leaves nothing in the engine.
Task<Provisioned> provision(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan,
                            const Caller& caller);

Created load_created(Database& database, const std::string& id);
/// Moves the experiment out of CREATING.
Created store_outcome(Database& database, const std::string& id, const Result<Provisioned>& made);

}  // namespace sandbox::actors

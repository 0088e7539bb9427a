#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Starts the actor that owns one experiment's state machine, its job queue and the order of its calls.
/// All that it knows comes from the store, so a new one can always take its place.
ExperimentAddress spawn_experiment(Actor& parent, const ActorIdentity& identity);

}  // namespace sandbox::actors

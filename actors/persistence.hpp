#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Starts the process's only user of SQLite, on a thread of its own. Transactions run in the order they
/// arrive.
PersistenceAddress spawn_persistence(Actor& parent, const ActorIdentity& identity);

}  // namespace sandbox::actors

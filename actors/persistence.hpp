#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Starts an actor that runs transactions in the order they arrive, on a thread of its own. One actor writes.
/// Another reads through its own connection, since a write may wait long for another process.
PersistenceAddress spawn_persistence(Actor& parent, const ActorIdentity& identity, store::Access access);

}  // namespace sandbox::actors

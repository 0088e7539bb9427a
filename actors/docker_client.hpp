#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Starts the actor that drives the `Backend` and keeps one channel per sandbox. Each call to the backend
/// gets a worker, so a slow one delays nobody else.
DockerClientAddress spawn_docker_client(Actor& parent, const ActorIdentity& identity);

}  // namespace sandbox::actors

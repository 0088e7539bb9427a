#pragma once

#include "core/backend/sandbox_ref.hpp"
#include "docker/engine.hpp"

namespace sandbox::docker {

/// The name of the network that the experiment's mode calls for, made now if it is to have its own.
std::string make_network(Engine& engine, const SandboxRef& ref);

/// For a stopped sandbox, whose own network counts as unused and may have been pruned.
void restore_network(Engine& engine, const SandboxRef& ref);

}  // namespace sandbox::docker

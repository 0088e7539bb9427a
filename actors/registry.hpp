#pragma once

#include "actors/framework/runtime.hpp"

namespace sandbox::actors {

/// Starts the root of the tree. It admits experiments, resolves ids, and restarts the children that die.
RegistryAddress spawn_registry(Runtime& runtime);

}  // namespace sandbox::actors

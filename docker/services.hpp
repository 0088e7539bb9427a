#pragma once

#include "docker/engine.hpp"

// What a service's container needs beyond a sandbox's.
namespace sandbox::docker {

/// Throws UNSUPPORTED where containers cannot share a network.
void check_services_can_run(Engine& engine);

/// Labels the image's volumes, so that a sweep finds them after their container was removed from outside.
void label_volumes(Engine& engine, const SandboxRef& ref, const Json& image, Json& request);

/// One that runs since before its sandbox last started is in a network that is gone, and is stopping.
void await_end_of_earlier_run(Engine& engine, const SandboxRef& ref);

}  // namespace sandbox::docker

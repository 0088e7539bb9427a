#pragma once

#include "backends/kubernetes/cluster.hpp"
#include "core/backend/backend.hpp"

// A service is a container of its sandbox's pod, which was made with it.
namespace sandbox::kubernetes {

Place place_of_service(const SandboxRef& ref);

/// Waits for its container, and gives it the files of its snapshot. The result has no guest yet.
NewSandbox prepare_service(Cluster& cluster, const SandboxSpec& spec);

/// Throws if its container has ever ended, since the cluster keeps none of its files.
void check_service_lives(const Json& pod, const SandboxRef& ref, const Settings& settings);

}  // namespace sandbox::kubernetes

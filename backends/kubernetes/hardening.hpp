#pragma once

#include "backends/kubernetes/json.hpp"
#include "core/backend/confinement.hpp"

// With `core/backend/confinement.hpp`, this decides all that a pod may do.
namespace sandbox::kubernetes {

/// For an experiment whose `sandbox` has the pod's name. The pod waits until `kGuestPath` is there.
Json pod_request(const SandboxRef& ref, const Settings& settings, const std::string& instance,
                 const GuestPrograms& guests);

/// A listener of guest/shared/witness.hpp, which goes with `pod` at the latest.
Json witness_request(const SandboxRef& ref, const Json& pod, const Settings& settings,
                     const GuestPrograms& guests);

/// Lets nothing in or out, but for what shows that it bites.
Json policy_request(const SandboxRef& ref, const std::string& instance);

/// Whether the cluster has lowered a new pod's disk limit to its request, as GKE Autopilot does.
bool is_held_to_its_request(const Json& pod, const Settings& settings);
void request_whole_disk(Json& pod_request, const Settings& settings);

}  // namespace sandbox::kubernetes

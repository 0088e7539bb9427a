#pragma once

#include "backends/kubernetes/cluster.hpp"

// With `core/backend/confinement.hpp`, this decides all that a pod may do.
namespace sandbox::kubernetes {

/// For an experiment whose `sandbox` has the pod's name. The pod waits until `kGuestPath` is there.
Json pod_request(const Cluster& cluster, const SandboxRef& ref, bool asks_for_whole_disk);

/// A listener of guest/shared/witness.hpp, which goes with `pod` at the latest.
Json witness_request(const Cluster& cluster, const SandboxRef& ref, const Json& pod);

/// The name of a service's container in its sandbox's pod.
std::string container_of_role(const std::string& role);

/// A pod that starts a service's image with `command` and `arguments`, either of which may be empty, and
/// holds that program at `wire::kGatePath`. Its init container `kLoader` waits for the guest.
Json inspection_request(const Cluster& cluster, const SandboxRef& service, const Json& pod,
                        const Strings& command, const Strings& arguments);

/// Lets nothing in or out, but for what shows that it bites.
Json policy_request(const SandboxRef& ref, const std::string& instance);

/// What a pod should have room for, even where no limit is set.
std::int64_t disk_bytes(const Settings& settings);

/// Whether the cluster has lowered a new pod's disk limit to its request, as GKE Autopilot does.
bool is_held_to_its_request(const Json& pod, const Settings& settings);

}  // namespace sandbox::kubernetes

#pragma once

#include "backends/kubernetes/cluster.hpp"
#include "core/backend/backend.hpp"

// Writes the labels of what the server makes, and finds things again by them.
namespace sandbox::kubernetes {

/// Has the experiment's id on its pod and on that one's witness, which its network policy selects.
inline constexpr const char* kCell = "sandbox-mcp.cell";
/// Has the network mode, for the operator's own policies.
inline constexpr const char* kNetwork = "sandbox-mcp.network";

/// Such as `sandbox-0123456789ab`.
std::string object_name(const SandboxRef& ref);

Json owner_labels(const SandboxRef& ref, const std::string& instance);

/// With an identifier, a pod has mcp-sandboxd's labels too.
Json pod_metadata(const SandboxRef& ref, const Settings& settings, const std::string& instance);

/// Empty if mcp-sandboxd made the pod.
std::string experiment_of(const Json& object);

/// As `Backend::list`, but for snapshots. A network is a NetworkPolicy.
std::vector<EngineObject> list_objects(Cluster& cluster, const std::optional<std::string>& experiment_id);

/// As `Backend::list_labelled`, newest first.
std::vector<EngineObject> list_labelled(Cluster& cluster, const std::optional<std::string>& identifier);

}  // namespace sandbox::kubernetes

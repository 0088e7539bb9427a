#pragma once

#include "backends/kubernetes/cluster.hpp"
#include "core/backend/backend.hpp"

// Reads a pod's status, and waits for it to change.
namespace sandbox::kubernetes {

/// The init container that fills a read-only workspace.
inline constexpr const char* kLoader = "workspace-loader";

/// Of the sandbox's container, or of the one that is named.
Json container_status(const Json& pod, const Settings& settings, const std::optional<std::string>& name = {});
/// How that container ended, now or before it was started again. Null if it never has.
Json last_exit(const Json& container);

/// For good: its files are gone.
bool has_ended(const Json& pod);
bool is_being_deleted(const Json& pod);
bool is_running(const Json& pod, const Settings& settings);

/// A sentence about a pod that has ended, or is being deleted.
std::string why_ended(const Json& pod, const Settings& settings);
/// Completes `because`, for a pod whose container was started again.
std::string why_restarted(const Json& pod, const Settings& settings);
/// The same, from a fresh status. Waits for one that shows an exit, which may be an earlier restart's.
std::string await_restart_cause(Cluster& cluster, const Json& pod);

/// Returns a new pod once that container of it runs. Otherwise throws an error that names what holds it up.
Json await_start(Cluster& cluster, const Place& place, const SandboxSpec& spec);

}  // namespace sandbox::kubernetes

#pragma once

#include "backends/kubernetes/cluster.hpp"
#include "core/backend/backend.hpp"

// A cluster has no commit, so a copy is a tar archive of folders, kept in the state directory. It is made and
// read by the image's own tar, and never opened on the server's machine.
namespace sandbox::kubernetes {

SavedSnapshot save_workspace(Cluster& cluster, const SandboxRef& ref, const std::string& snapshot_id);
/// Throws SNAPSHOT_NOT_FOUND if it is not on this backend.
Descriptor open_snapshot(const Settings& settings, const std::string& id);
void restore_workspace(Cluster& cluster, const SandboxRef& ref);

/// The guest packs what the service has written, as guest/changed_files.hpp describes.
SavedSnapshot save_service(Cluster& cluster, const Place& place, const std::string& snapshot_id);
void restore_service(Cluster& cluster, const Place& place, const std::string& snapshot_id);

std::vector<EngineObject> list_snapshots(const Settings& settings);
bool is_snapshot_missing(const Settings& settings, const std::string& snapshot_id);
void remove_snapshot(const Settings& settings, const std::string& snapshot_id);

/// Copies `/workspace` and `/artifacts` from a pod that mcp-sandboxd made.
void take_over_files(Cluster& cluster, const std::string& old_pod, const SandboxRef& heir);

}  // namespace sandbox::kubernetes

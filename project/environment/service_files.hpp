#pragma once

#include "core/backend/guest.hpp"
#include "core/model/settings.hpp"

// A service's files. Each call blocks.
namespace sandbox::environment {

/// From the workspace, which has no file that a sandbox may not have.
void copy_mounts(const std::vector<SideService::Mount>& mounts, FileTree& workspace, Guest& service,
                 const Settings& settings);

/// Has a Redis write to its files what it holds in memory. Gives false if there is one, and it did not.
bool flush_memory(const SideService& service, Guest& guest);

}  // namespace sandbox::environment

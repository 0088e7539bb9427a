#pragma once

#include "project/environment/toolchains/node_managers.hpp"
#include "project/environment/toolchains/node_packages.hpp"

namespace sandbox::environment::node {

/// For a sandbox with no daemon: whether `node_modules` has what the manifests and the lockfile ask for.
bool is_installed(const Installed& installed, const Folder& root, const std::vector<Package>& packages,
                  const Manager& manager);

}  // namespace sandbox::environment::node

#pragma once

#include "project/environment/toolchains/plan.hpp"

// The packages that a Node project is made of.
namespace sandbox::environment::node {

struct Package {
  Folder folder;
  Json manifest;

  std::string script(const std::string& name) const { return text_at(manifest, "/scripts/" + name); }
  /// Ranges or places, by name.
  std::map<std::string, std::string> dependencies() const;
};

/// Without the root.
std::vector<Folder> workspace_members(const Folder& root);

/// The root, its workspace's members, and the folders that they depend on. Each follows what it depends on.
std::vector<Package> read_packages(const Folder& root);

/// The path in a dependency such as `file:../common`, or nothing.
std::string local_path(const std::string& dependency);

/// What tests would find missing or stale, in the order to build it. `manager` is the program that runs
/// scripts.
std::vector<Rebuild> package_builds(const Folder& root, const std::vector<Package>& packages,
                                    const std::string& manager);

/// Lets node-gyp use the headers that came with Node, which it would otherwise download.
inline constexpr const char* kLocalHeaders =
    R"sh(npm_config_nodedir="$(node -p 'path.resolve(process.execPath, "../..")')")sh";

}  // namespace sandbox::environment::node

#pragma once

#include "project/environment/recipe.hpp"
#include "project/environment/toolchains/installed.hpp"

namespace sandbox::environment {

/// By toolchain, over the official ones. `{version}` is filled in.
using ToolchainImages = std::map<std::string, std::string>;

struct ManifestWish {
  /// The workspace's absolute path in the sandbox.
  std::string workspace;
  /// The folder whose tests are wanted, from the project's top.
  std::string workdir;
  ToolchainImages images;
  /// Somebody has chosen the image, so a toolchain that it lacks has to be installed, the first one too.
  bool has_image = false;
  /// Only for a sandbox with no daemon.
  std::optional<Installed> installed;
};

/// What a project's manifests call for. A manifest that cannot be used throws `BadDocument`.
/// Its `source` is `none` if the project has no manifest. Otherwise it names an image, unless `has_image`.
Recipe from_manifests(const ProjectFiles& files, const ManifestWish& wish);

std::vector<std::string> toolchain_names();

/// Its official one, unless `images` has another.
std::string image_of(const Toolchain& toolchain, const ToolchainImages& images);

/// Commands that only run a package manager on a project of their own, with no file of the user's, so that
/// the server sees which hosts are its registries. They may fail, and leave nothing behind.
std::vector<Step> discovery_steps(const std::vector<Toolchain>& toolchains);

}  // namespace sandbox::environment

#pragma once

#include "docker/engine.hpp"

namespace sandbox::docker {

/// A volume that the sandbox has because its image asks for one.
struct ImageVolume {
  std::string path;
  std::string name;
};

/// Makes a snapshot's image from all of the sandbox's files, so that it builds on no other image. Far slower
/// than a commit, but it also takes the `volumes`. `config` becomes the image's. It pauses the sandbox, and
/// so needs a `CopyMark`.
void copy_flat(Engine& engine, const SandboxRef& ref, const std::vector<ImageVolume>& volumes,
               const Json& config, const std::string& snapshot_id);

}  // namespace sandbox::docker

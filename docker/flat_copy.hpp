#pragma once

#include "docker/engine.hpp"

namespace sandbox::docker {

/// Makes a snapshot's image from all of the sandbox's files, so that it builds on no other image. Far slower
/// than a commit, but it also takes the `volumes` at these paths. `config` becomes the image's.
void copy_flat(Engine& engine, const SandboxRef& ref, const std::vector<std::string>& volumes,
               const Json& config, const std::string& snapshot_id, const std::string& instance);

}  // namespace sandbox::docker

#pragma once

#include "docker/archive.hpp"
#include "docker/containers.hpp"

namespace sandbox::docker {

/// A container of the same experiment, with none of its network, user or files. Its guest stops by itself if
/// this server dies.
SandboxRef reader_for(Engine& engine, const SandboxRef& ref);

/// A confined container whose guest sees one of a sandbox's volumes, read-only, at `wire::kKeptFolder`. The
/// sandbox itself may be stopped or gone.
class VolumeReader {
 public:
  /// A folder is one on the engine's machine.
  enum class By { name, folder };
  VolumeReader(Engine& engine, const SandboxRef& sandbox, By by, const std::string& volume);

  const SandboxRef& ref() const { return ref_; }
  /// With the owner and the mode of the volume's top folder, and no path.
  ArchiveEntry top_folder() const;

 private:
  Engine& engine_;
  SandboxRef ref_;
  Courier container_;
};

}  // namespace sandbox::docker

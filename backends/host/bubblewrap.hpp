#pragma once

#include "core/model/settings.hpp"

namespace sandbox::host {

struct Bubblewrap {
  std::string path;
  std::string version;
  /// Whether it has the options `--overlay` and `--size`.
  bool mounts_overlays = false;
  bool sizes_folders = false;
};

bool is_bubblewrap_installed(const Settings& settings);

/// Throws DOCKER_UNAVAILABLE, with the fix, if there is none.
Bubblewrap find_bubblewrap(const Settings& settings);

/// Throws unless it can make the namespaces of a sandbox.
void try_bubblewrap(const Bubblewrap& bubblewrap);

/// For what bubblewrap printed when it failed. It has the fix where that is known.
Error explain_failed_start(const std::string& complaint, const Bubblewrap& bubblewrap);

}  // namespace sandbox::host

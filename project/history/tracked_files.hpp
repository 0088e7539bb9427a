#pragma once

#include <set>

#include "core/backend/guest.hpp"
#include "project/history/layout.hpp"

// A sandbox's git may track files that count as no change, as after `git add --force`. No look saves those.
namespace sandbox::project {

struct TrackedFiles {
  /// All in the sandbox's index.
  std::set<std::string> paths;
  /// Those of them that no look saves, and that exist.
  std::map<std::string, FileVersion> unwatched;
};

/// For the saved commits. Empty if the index is as the server made it, or cannot be read.
StoredFiles save_tracked_files(const Baseline& baseline, const ChangeSet& changes, FileTree& workspace,
                               const Depot& depot);

std::optional<TrackedFiles> load_tracked_files(const StoredFiles& commits, const Depot& depot);

}  // namespace sandbox::project

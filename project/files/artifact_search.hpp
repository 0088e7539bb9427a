#pragma once

#include "core/backend/guest.hpp"
#include "core/model/settings.hpp"

namespace sandbox::project {

struct Matches {
  /// Regular files, sorted, each once.
  std::vector<FileInfo> files;
  /// Each as `item (reason)`.
  std::vector<std::string> skipped;
};

/// Finds files by shell-style patterns, entering only the folders that could hold a match, and no link.
Matches find_artifacts(const std::vector<std::string>& patterns, Guest& guest, const Settings& settings);

}  // namespace sandbox::project

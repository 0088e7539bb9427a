#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/files.hpp"

namespace sandbox::workspace {

/// What git knows about a folder. Finding it out writes nothing.
struct RepositoryView {
  /// The folder, from the top of its repository.
  std::string prefix;
  /// Relative to the folder.
  std::vector<std::string> tracked;
  /// The user's, the repository's, and those of the folders above.
  std::vector<IgnoreFile> outer_ignore_files;
  /// Why `tracked` could not be read.
  std::optional<std::string> problem;
};

/// Empty for a folder in no repository.
RepositoryView view_repository(const std::string& folder);

}  // namespace sandbox::workspace

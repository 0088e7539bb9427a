#pragma once

#include <set>
#include <unordered_set>

#include "workspace/path_filter.hpp"

namespace sandbox::workspace {

/// Which of a project's files a sandbox gets.
struct Selection {
  PathRules rules;
  /// What to copy, parents first.
  std::vector<FileInfo> files;
  /// Ignored folders that are among `files` only for the tracked files in them.
  std::set<std::string> ignored_folders;
  /// Those among `files` that only `include` brought past an ignore rule. They stay out of the baseline.
  std::unordered_set<std::string> unwatched;
  /// Paths that stay out only because their folder is a default exclude, though the folder goes in.
  std::vector<std::string> left_behind;
  /// What a bind mount must cover up.
  std::vector<FileInfo> hidden;
  std::vector<SkippedPaths> skipped;
  std::vector<std::string> warnings;

  void skip(const std::string& path, Exclusion reason);
};

/// Walks the project, but not the folders that stay out. Throws POLICY_VIOLATION if it is too large.
/// No default exclude keeps out a file that is `shared` with the sandbox already.
Selection select_files(const Experiment& experiment, const FileChoice& choice, const Settings& settings,
                       const std::vector<std::string>& shared = {});

}  // namespace sandbox::workspace

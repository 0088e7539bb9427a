#pragma once

#include <set>
#include <unordered_set>

#include "project/files/path_filter.hpp"

namespace sandbox::project {

/// Which of a project's files a sandbox gets.
struct Selection {
  PathRules rules;
  /// What to copy, parents first.
  std::vector<FileInfo> files;
  /// Ignored folders that are among `files` only for the tracked files in them.
  std::set<std::string> ignored_folders;
  /// Those among `files` that only `include` brought past an ignore rule. They stay out of the baseline.
  std::unordered_set<std::string> unwatched;
  /// Paths that stay out, though a file that the sandbox made there would count as a change.
  std::vector<std::string> left_behind;
  /// The bytes for which a file with a secret's name was let in. The host's file may have others by now.
  std::map<std::string, std::string> vetted;
  /// Those among `files` that are named like secrets.
  std::set<std::string> excused;
  /// Of those among `files` that have one.
  std::map<std::string, std::string> git_filters;
  /// Only for a sandbox with no daemon: the folders of dependencies, which stay out of the copy.
  std::vector<std::string> installed;
  std::vector<SkippedPaths> skipped;
  std::vector<std::string> warnings;

  void skip(const std::string& path, Exclusion reason);
};

/// By path, the digests of the contents that a sandbox has had already.
using SharedFiles = std::multimap<std::string_view, std::string_view>;

/// Walks the project, but not the folders that stay out. Throws POLICY_VIOLATION if it is too large.
/// No default exclude keeps out a `shared` path, and a shared content is no secret.
Selection select_files(const Experiment& experiment, const FileChoice& choice, const Settings& settings,
                       const SharedFiles& shared = {});

}  // namespace sandbox::project

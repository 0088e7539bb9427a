#pragma once

#include <map>

#include "project/git/git.hpp"

// What git's commands for scripts print, as values.
namespace sandbox::project {

inline constexpr const char* kAbsentMode = "000000";
inline constexpr const char* kLinkMode = "120000";
inline constexpr const char* kSubmoduleMode = "160000";

struct TreeEntry {
  std::string mode = kAbsentMode;
  std::string id;

  bool exists() const { return mode != kAbsentMode; }
  bool is_blob() const { return exists() && mode != kSubmoduleMode; }
  bool operator==(const TreeEntry&) const = default;
};

struct TreeChange {
  /// Only where commits were given on the standard input.
  std::string commit;
  std::string path;
  TreeEntry before;
  TreeEntry after;

  bool operator==(const TreeChange&) const = default;
};

std::vector<TreeChange> diff_trees(const Git& git, const Strings& arguments, std::string input = "");

/// By path, with no folders.
std::map<std::string, TreeEntry> list_tree(const Git& git, const std::string& tree);

struct GitCommit {
  std::string id;
  std::string tree;
  Strings parents;
  /// It is left out of the range, and is the parent of one that is in it.
  bool is_boundary = false;
};

/// Parents come first. `range` has a revision on each line, such as `^ID`.
std::vector<GitCommit> list_commits(const Git& git, std::string range, const Strings& options = {});

/// By id. Those that are missing are left out.
std::map<std::string, std::string> read_objects(const Git& git, const Strings& ids);

/// A line of `update-index -z --index-info`. `id` must have its full length even for a deletion.
std::string index_line(const TreeEntry& entry, const std::string& path, char stage = '0');

bool is_ancestor(const Git& git, const std::string& older, const std::string& newer);

}  // namespace sandbox::project

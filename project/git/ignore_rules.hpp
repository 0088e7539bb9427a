#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/files.hpp"

namespace sandbox::project {

/// Git's ignore rules, applied to paths that need not exist here. libgit2 cannot do this: it reads each
/// folder's rules from a work tree, and a sandbox's new files are judged long after the host has moved on.
class IgnoreRules {
 public:
  explicit IgnoreRules(Likeness likeness = {}) : likeness_(likeness) {}

  void add(const IgnoreFile& file);

  /// Judges the path itself; the caller has already judged the folders above it.
  bool ignores(const std::string& written_path, bool is_folder) const;

 private:
  struct Rule {
    std::string pattern;
    bool negated = false;
    bool folders_only = false;
    /// Matched against the whole path from its file's folder, not the name alone.
    bool anchored = false;
    /// How many slashes a path needs to match, where the pattern fixes that.
    std::optional<std::ptrdiff_t> slashes;
  };

  Likeness likeness_;
  std::map<std::string, std::vector<Rule>, std::less<>> by_folder_;
};

}  // namespace sandbox::project

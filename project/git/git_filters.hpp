#pragma once

#include "project/git/ignore_rules.hpp"

namespace sandbox::project {

/// Stands for a filter's name where git only converts a file's encoding.
inline constexpr std::string_view kEncodingFilter = "working-tree-encoding";

/// Which files git stores in another form than the work tree has, by the files of attributes.
class GitFilters {
 public:
  explicit GitFilters(Likeness likeness = {}) : likeness_(likeness) {}

  void add(const IgnoreFile& attributes);

  /// Such as `lfs`; empty for none. `path` starts at the repository's top.
  std::string filter_of(const std::string& path) const;

 private:
  IgnoreRules& rules_of(const std::string& filter) {
    return by_filter_.try_emplace(filter, likeness_).first->second;
  }

  Likeness likeness_;
  /// Attributes have the patterns of ignore rules, and their order too.
  std::map<std::string, IgnoreRules> by_filter_;
};

}  // namespace sandbox::project

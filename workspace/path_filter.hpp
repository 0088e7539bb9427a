#pragma once

#include <optional>

#include "core/settings.hpp"
#include "workspace/ignore_rules.hpp"

namespace sandbox::workspace {

enum class Exclusion { secret, excluded, ignored, default_excluded, special, unreadable };
constexpr auto names_of(Exclusion /*tag*/) {
  return std::array{
      "secret", "excluded", "ignored by git", "default exclude", "not a file, folder or link", "unreadable"};
}

/// With no ignore files yet.
PathRules rules_from(const Settings& settings, const FileChoice& choice);

/// Decides which paths belong to a project: on the way in, and again for those that appear in a sandbox.
/// It judges one name at a time, from the top down.
class PathFilter {
 public:
  explicit PathFilter(PathRules rules);

  const PathRules& rules() const { return rules_; }
  /// `folder` is relative to the project.
  void add_ignore_file(const std::string& folder, std::string text);

  /// What keeps a path out even if git tracks it.
  std::optional<Exclusion> forbids(const std::string& path, bool tracked) const;
  /// For a path that is not forbidden. One that git ignores stays so though it is included: it is copied,
  /// but is no part of the project.
  std::optional<Exclusion> judge_untracked(const std::string& path, bool is_folder) const;

  bool includes(const std::string& path) const;
  bool may_include_under(const std::string& folder) const;

  /// For a path that is new in a sandbox. `parent` is its folder, if the baseline has that.
  std::optional<Exclusion> judge_new(const std::string& path, bool is_folder,
                                     const BaselineEntry* parent) const;

 private:
  PathRules rules_;
  IgnoreRules ignore_rules_;
};

/// Whether tools make it anew, so that nobody would miss it. A folder's path ends in a slash.
bool is_cache(const std::string& path);

/// Why a file at `path` would count as no change.
std::optional<Exclusion> why_no_change(const Baseline& baseline, const std::string& path);

}  // namespace sandbox::workspace

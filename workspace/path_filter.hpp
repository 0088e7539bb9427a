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

/// The settings' excludes, with no ignore files yet.
PathRules rules_from(const Settings& settings);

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
  std::optional<Exclusion> judge_untracked(const std::string& path, bool is_folder) const;

  /// For a path that is new in a sandbox. `parent` is its folder, if the baseline has that.
  std::optional<Exclusion> judge_new(const std::string& path, bool is_folder,
                                     const BaselineEntry* parent) const;

 private:
  PathRules rules_;
  IgnoreRules ignore_rules_;
};

/// Why a file at `path` would count as no change.
std::optional<Exclusion> why_no_change(const Baseline& baseline, const std::string& path);

}  // namespace sandbox::workspace

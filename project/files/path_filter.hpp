#pragma once

#include <optional>
#include <set>

#include "core/model/settings.hpp"
#include "project/git/ignore_rules.hpp"

namespace sandbox::project {

enum class Exclusion { secret, excluded, ignored, default_excluded, special, unreadable, cache, git_folder };
constexpr auto names_of(Exclusion /*tag*/) {
  return std::array{"secret",
                    "excluded",
                    "ignored by git",
                    "default exclude",
                    "not a file, folder or link",
                    "unreadable",
                    "cache or environment",
                    "git's own folder"};
}

/// With no ignore files or repositories yet.
PathRules rules_from(const Settings& settings, const FileChoice& choice);

/// Decides which paths belong to a project: on the way in, and again for those that appear in a sandbox.
/// It judges one name at a time, from the top down. Paths are relative to the project.
class PathFilter {
 public:
  explicit PathFilter(PathRules rules);

  const PathRules& rules() const { return rules_; }
  void set_likeness(Likeness likeness);
  void add_ignore_file(const std::string& folder, std::string text);
  void add_repository(const std::string& folder) { rules_.repositories.push_back(folder); }

  bool is_in_repository(std::string_view path) const;
  bool ignores(const std::string& path, bool is_folder) const;
  /// By its own name or that of a folder above it.
  bool ignores_file(const std::string& path) const;
  bool is_absent_tracked(const std::string& path) const;
  /// Where a project tracks what is named like a cache, more of that kind are work too.
  void learn_of_tracked(const std::string& path, bool is_folder);
  /// Outside a repository, a folder such as `build` is taken for output only at the top or beside a manifest.
  void learn_if_manifest(const std::string& path);
  /// By the request or the operator, or as git's own folder. That holds even if git tracks it.
  bool excludes(const std::string& path) const;
  /// For a host's path that is not excluded. One that git ignores stays so though it is included: it is
  /// copied, but is no part of the project.
  std::optional<Exclusion> judge_untracked(const std::string& path, bool is_folder) const;

  bool includes(const std::string& path) const;
  bool may_include_under(const std::string& folder) const;

  /// These two say whether a secret's name may be excused, by the path alone.
  bool may_be_fixture(const std::string& path) const;
  bool may_be_certificate(const std::string& path) const;

  /// For a path that is new in a sandbox.
  std::optional<Exclusion> judge_new(const std::string& path, bool is_folder, bool is_in_ignored) const;

 private:
  void learn_rules(const IgnoreFile& file);
  bool may_be_written_by_hand(const std::string& path) const;
  bool is_default_exclude(const std::string& path) const;

  PathRules rules_;
  IgnoreRules ignore_rules_;
  /// Those of `rules_`, in their common spelling.
  std::vector<std::string> operators_excludes_;
  std::vector<std::string> requests_excludes_;
  std::set<std::string> kinds_of_projects_caches_;
  std::set<std::string> package_folders_;
  std::set<std::string, std::less<>> manifest_folders_{""};
};

/// Why a file at `path` would count as no change, by the baseline's ignore rules.
std::optional<Exclusion> why_no_change(const Baseline& baseline, const std::string& path);

}  // namespace sandbox::project

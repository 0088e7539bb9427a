#include "project/merge/apply_choice.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/globs.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/policy/paths.hpp"
#include "core/policy/registry_logins.hpp"
#include "project/changes/diff.hpp"
#include "project/changes/side_files.hpp"
#include "project/files/path_lists.hpp"
#include "project/merge/merge_plan.hpp"

namespace sandbox::project {
namespace {

class Chooser {
 public:
  Chooser(const ApplyWish& wish, ProjectFolder& project, Contents& contents)
      : wish_(wish), project_(project), contents_(contents) {}

  ApplyChoice choose() && {
    // The sandbox may have gone back to the baseline since an apply.
    for (const auto& [path, base] : wish_.bases)
      candidates_[path] = {path, in_baseline(path), in_baseline(path)};
    for (const auto& change : wish_.look.changes) candidates_[change.path] = change;
    for (const auto& file : wish_.look.side_files) consider_side_file(file);
    for (auto& [path, change] : candidates_) {
      if (is_chosen(path)) consider(std::move(change));
    }
    warn_of_excluded();
    warn_of_idle_globs();
    return std::move(choice_);
  }

 private:
  bool is_chosen(std::string_view path) const {
    return wish_.globs.empty() || any_glob_covers(wish_.globs, path);
  }

  std::optional<FileVersion> in_baseline(const std::string& path) const {
    const auto* entry = find_by_path(wish_.baseline.entries, path);
    return entry != nullptr ? as_file(entry->version) : std::nullopt;
  }

  /// What `include` brought past an ignore rule is in no baseline, but an untouched host still has it.
  std::optional<FileVersion> included_original(const std::string& path) {
    const auto& rules = wish_.baseline.rules;
    if (!any_glob_covers(rules.choice.include, path) || has_secret_name(path) || may_hold_logins(path))
      return std::nullopt;
    const auto file = project_.look(path);
    if (!file || file->kind != FileKind::file || file->modified_ns >= rules.chosen_at_ns) return std::nullopt;
    const auto stored = contents_.put(
        [&](const ByteSink& sink) { return !project_.read(path, Links::refuse, file->size, sink); });
    if (stored.digest.empty()) return std::nullopt;
    return FileVersion{file->kind, file->permissions, stored.size, stored.digest};
  }

  void consider_side_file(const SideFile& file) {
    const auto& path = file.path;
    const auto base = wish_.bases.find(path);
    const bool was_applied = base != wish_.bases.end() && base->second;
    if (was_applied || is_named(file, wish_.globs)) {
      candidates_[path] = {path, was_applied || file.is_owed ? std::nullopt : included_original(path),
                           file.version};
      accounted_for_.insert(file.excluded_root);
    } else if (file.is_owed && is_chosen(path)) {
      choice_.left_out.push_back({path, fmt::format("it is new at {} path; name it in 'paths' to write it",
                                                    has_secret_name(path) ? "a secret" : "an excluded")});
      choice_.omissions.push_back(path);
      accounted_for_.insert(file.excluded_root);
    }
  }

  /// Whether the host is back at the baseline, as after `git stash`, though the sandbox is not.
  bool is_taken_back(const Change& change, const std::optional<FileVersion>& base) {
    const auto original = in_baseline(change.path);
    const auto differs = [&](const std::optional<FileVersion>& other) {
      return original && other ? original->digest != other->digest : original || other;
    };
    return differs(base) && differs(change.after) && project_.holds(change.path, original);
  }

  /// `change` is from the baseline.
  void consider(Change change) {
    const auto base = wish_.bases.find(change.path);
    if (base != wish_.bases.end() && !is_taken_back(change, base->second)) {
      const bool is_unlike_host = change.before && change.before->unlike_host;
      change.before = base->second;
      if (change.before) change.before->unlike_host = is_unlike_host;
    } else if (base != wish_.bases.end() && wish_.globs.empty()) {
      return choice_.left_out.push_back(
          {change.path, "the host took back what was applied to it; name it in 'paths' to apply it again"});
    }
    if (!is_same(change.before, change.after)) choice_.changes.push_back(std::move(change));
  }

  void warn_of_excluded() {
    auto paths = excluded_work(wish_.look);
    // A cache is listed only where there is room to spare.
    const bool is_cut = paths.size() == ChangeSet::kMostExcludedPaths;
    std::erase_if(paths, [&](std::string path) {
      if (path.ends_with('/')) path.pop_back();
      return !is_chosen(path) || accounted_for_.contains(path);
    });
    if (paths.empty()) return;
    choice_.warnings.push_back(
        fmt::format("Ignored or excluded, and so not applied unless named in 'paths': {}{}",
                    join(paths, ", "), is_cut ? ", and perhaps others." : "."));
  }

  void warn_of_idle_globs() {
    for (const auto& glob : wish_.globs) {
      const auto is_covered = [&](const auto& item) { return glob_covers(glob, item.path); };
      if (std::ranges::any_of(choice_.changes, is_covered) ||
          std::ranges::any_of(choice_.left_out, is_covered)) {
        continue;
      }
      choice_.warnings.push_back(
          fmt::format("'{}' matches no change that is still to be applied.", abbreviate(glob, 200)));
    }
  }

  const ApplyWish& wish_;
  ProjectFolder& project_;
  Contents& contents_;
  std::map<std::string, Change> candidates_;
  /// The excluded paths that the result speaks of in another way.
  std::set<std::string> accounted_for_;
  ApplyChoice choice_;
};

}  // namespace

ApplyChoice choose_changes(const ApplyWish& wish, ProjectFolder& project, Contents& contents) {
  return Chooser(wish, project, contents).choose();
}

}  // namespace sandbox::project

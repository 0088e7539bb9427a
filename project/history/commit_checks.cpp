#include "project/history/commit_checks.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/policy/fixtures.hpp"
#include "core/policy/paths.hpp"
#include "project/changes/patch.hpp"
#include "project/git/spelling.hpp"
#include "project/history/withholding.hpp"

namespace sandbox::project {
namespace {

[[noreturn]] void refuse_change(const TreeChange& change, std::string_view clause) {
  throw BranchRefusal({change.path, fmt::format("the commit {} {}", change.commit.substr(0, 7), clause)});
}

/// By the same rules as a new file in the workspace.
bool is_new_secret(const TreeChange& change, const PathFilter& filter, const Git& git) {
  const auto& path = change.path;
  if (!change.after.exists() || !has_secret_name(path) || filter.may_be_fixture(path)) return false;
  if (has_secret_name(parent_of(path))) return true;
  return !is_env_template(base_name(path)) &&
         !(filter.may_be_certificate(path) &&
           holds_only_certificates(git.run({"cat-file", "blob", change.after.id})));
}

}  // namespace

std::vector<TreeChange> own_changes(const GitCommit& commit, const std::string& project_prefix,
                                    const Git& git, const std::string& empty_tree) {
  auto changes = diff_trees(git, {commit.parents.empty() ? empty_tree : commit.parents[0], commit.id});
  for (std::size_t at = 1; at < commit.parents.size(); ++at) {
    std::set<std::string> paths;
    for (auto& change : diff_trees(git, {commit.parents[at], commit.id}))
      paths.insert(std::move(change.path));
    std::erase_if(changes, [&](const TreeChange& change) { return !paths.contains(change.path); });
  }
  for (auto& change : changes) {
    change.commit = commit.id;
    if (project_prefix.empty()) continue;
    if (!change.path.starts_with(project_prefix + "/"))
      refuse_change(change, "changes it, outside the project");
    change.path.erase(0, project_prefix.size() + 1);
  }
  return changes;
}

void check_changes(const std::vector<TreeChange>& changes, const SavedWork& work,
                   const SavedRepository& saved, const Settings& settings) {
  const auto& root = work.experiment.project_path.value();
  const HistoryWish wish{root, work.baseline.rules};
  const Withholding withholding(wish, settings);
  const PathFilter filter(wish.rules);
  std::map<std::string, const TreeChange*> written;
  for (const auto& change : changes) {
    const FileVersion version{.kind = change.after.mode == kLinkMode ? FileKind::link : FileKind::file};
    if (has_reserved_name({change.path, std::nullopt, version}))
      refuse_change(change, "has this path, which git reserves");
    if (withholding.is_excluded(change.path))
      refuse_change(change, "changes it, and it is excluded from the sandbox");
    if (is_new_secret(change, filter, saved.git()))
      refuse_change(change, "adds it, and it is named like a secret");
    if (change.after.mode == kSubmoduleMode)
      refuse_change(change, "makes it a submodule, at a commit that the host may lack");
    if (change.after.exists()) written[join_path(wish.rules.project_prefix, change.path)] = &change;
  }
  std::string_view top = root;
  for (auto levels = pieces_of(wish.rules.project_prefix, '/').size(); levels > 0; --levels)
    top = parent_of(top);
  std::string paths;
  for (const auto& [path, change] : written) paths.append(path).push_back('\0');
  const auto answer =
      saved.scratch()
          .git_in(top.empty() ? "/" : std::string(top))
          .run({"-c", case_setting(wish.rules.likeness), "check-attr", "-z", "--stdin", "filter"},
               std::move(paths));
  const auto fields = split(answer, '\0');
  for (std::size_t at = 0; at + 2 < fields.size(); at += 3) {
    if (fields[at + 2] == "unspecified" || fields[at + 2] == "unset") continue;
    refuse_change(*written.at(std::string(fields[at])),
                  "changes it, and git stores it through a filter such as LFS; apply without a branch, and "
                  "commit on the host");
  }
}

}  // namespace sandbox::project

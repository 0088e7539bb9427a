#include "project/history/host_branch.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "core/base/bad_argument.hpp"
#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/policy/paths.hpp"
#include "project/history/host_repository.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::project {

namespace {

/// From a folder below the top, `index-pack` would write into that folder.
Git git_at_top(const std::string& project_path, const Settings& settings) {
  check_project_root(project_path, settings);
  const auto top = Git::in_project(project_path, settings.environment).line({"rev-parse", "--show-toplevel"});
  return Git::in_project(top, settings.environment).with("GIT_NO_REPLACE_OBJECTS", "1");
}

/// A rebase or a bisect takes its worktree off the branch, and comes back to it.
bool is_being_worked_on(const std::string& name, const std::string& common_folder) {
  Strings folders{common_folder};
  std::error_code error;
  for (std::filesystem::directory_iterator entry(common_folder + "/worktrees", error);
       !error && entry != std::filesystem::end(entry); entry.increment(error))
    folders.push_back(entry->path());
  for (const auto& folder : folders) {
    for (const auto* mark : {"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"}) {
      const auto text = read_host_file(join_path(folder, mark)).value_or("");
      if (trim(text) == name || trim(text) == std::string(kBranchRefs) + name) return true;
    }
  }
  return false;
}

}  // namespace

HostBranch::HostBranch(const std::string& project_path, const std::string& name, const Settings& settings)
    : git_(git_at_top(project_path, settings)), ref_(std::string(kBranchRefs) + name) {
  if (name.starts_with('-') || name.starts_with("refs/") || name == "HEAD" || name == "@" ||
      printable(name) != name || name.size() > 200 || !git_.ask({"check-ref-format", ref_}))
    throw bad_argument(
        "branch", "must be a name that git takes for a branch, of up to 200 bytes, such as fix/rounding");
  // A branch is a file, and on many disks `Main` would be written over `main`.
  const auto folded = fold_case(ref_);
  for (const auto& line : git_.lines({"for-each-ref", "--format=%(refname) %(objectname)", "refs/heads"})) {
    const auto other = line.substr(0, line.find(' '));
    if (other == ref_) {
      tip_ = line.substr(other.size() + 1);
    } else if (is_within(fold_case(other), folded) || is_within(folded, fold_case(other))) {
      in_the_way_ = other.substr(kBranchRefs.size());
    }
  }
  // This also lists a branch that has no commit yet.
  is_checked_out_ =
      std::ranges::count(git_.lines({"worktree", "list", "--porcelain"}), "branch " + folded, fold_case) > 0;
  is_checked_out_ =
      is_checked_out_ || is_being_worked_on(name, find_common_folder(project_path, settings.environment));
}

std::optional<std::string> HostBranch::objection(bool is_own) const {
  if (!tip_.empty() && !is_own)
    return "the host has a branch of that name, which this experiment did not make; choose another";
  if (is_checked_out_)
    return "it is checked out on the host, whose files must not change; switch to another branch there first";
  if (!in_the_way_.empty())
    return fmt::format("git cannot have it beside the branch {}; choose another name", in_the_way_);
  return std::nullopt;
}

Strings HostBranch::all_tips() const {
  auto tips = git_.lines({"for-each-ref", "--format=%(objectname)"});
  if (auto head = git_.ask({"rev-parse", "--quiet", "--verify", "HEAD"})) tips.push_back(std::move(*head));
  return tips;
}

bool HostBranch::has_all(const Strings& commits) const {
  return commits.empty() || git_.ask({"rev-list", "--no-walk", "--stdin"}, listing(commits));
}

void HostBranch::move(const std::string& to, const std::string& pack, const std::string& reason) const {
  if (!pack.empty()) git_.run({"index-pack", "--stdin"}, pack);
  Strings command{"update-ref", "--no-deref", "-m", reason};
  append(command, to.empty() ? Strings{"-d", ref_, tip_} : Strings{ref_, to, tip_});
  git_.run(command);
}

ApplyOutcome plan_branch_undo(const BranchMove& move, const std::string& project_path,
                              const Settings& settings) {
  const HostBranch branch(project_path, move.name, settings);
  ApplyOutcome outcome{
      .experiment_id = move.experiment_id,
      .project_path = project_path,
      .digest = sha256_of(join({"undo", move.experiment_id, move.name, move.from, move.to}, "\n")),
      .branch = {{.name = move.name, .tip = move.from}}};
  const auto objection =
      branch.tip() == move.to ? branch.objection(true) : "someone has moved it since the apply";
  if (objection) {
    outcome.status = ApplyStatus::conflict;
    outcome.conflicts = {{move.name, *objection}};
    return outcome;
  }
  for (const auto& line :
       branch.git().lines({"rev-list", "--no-walk=unsorted", "--oneline", "--no-abbrev", "--stdin"},
                          listing(move.commits))) {
    const auto space = std::min(line.find(' '), line.size() - 1);
    outcome.branch->commits.push_back({line.substr(0, space), line.substr(space + 1)});
  }
  return outcome;
}

}  // namespace sandbox::project

#pragma once

#include "core/model/apply_record.hpp"
#include "core/model/settings.hpp"
#include "project/git/git.hpp"

namespace sandbox::project {

/// One branch of the host's repository, which need not exist. Only this writes to that repository, and it
/// runs no hook.
class HostBranch {
 public:
  /// Throws INVALID_ARGUMENT unless git takes `name` for a branch's.
  HostBranch(const std::string& project_path, const std::string& name, const Settings& settings);

  const Git& git() const { return git_; }
  /// Empty if it does not exist.
  const std::string& tip() const { return tip_; }
  /// A clause on why it must stay as it is. `is_own` says whether the experiment has made it.
  std::optional<std::string> objection(bool is_own) const;
  /// What each ref of the repository names.
  Strings all_tips() const;
  bool has_all(const Strings& commits) const;

  /// The objects go in first and whole, so the repository is sound at any moment. An empty `to` deletes the
  /// branch. It fails if the branch has moved since it was read.
  void move(const std::string& to, const std::string& pack, const std::string& reason) const;

 private:
  Git git_;
  std::string ref_;
  std::string tip_;
  bool is_checked_out_ = false;
  /// A branch whose name is a folder of this one's, or lies in it.
  std::string in_the_way_;
};

/// What taking `move` back would do.
ApplyOutcome plan_branch_undo(const BranchMove& move, const std::string& project_path,
                              const Settings& settings);

}  // namespace sandbox::project

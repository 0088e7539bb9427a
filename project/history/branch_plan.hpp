#pragma once

#include "core/model/apply_record.hpp"
#include "project/history/last_commit.hpp"

// What putting a sandbox's work on a branch of the host's repository would do. Nothing here writes to the
// host.
namespace sandbox::project {

struct BranchPlan {
  /// CONFLICT or NEEDS_APPROVAL.
  ApplyOutcome outcome;
  BranchMove move;
  /// The objects that the host lacks, whose form git has checked.
  std::string pack;
};

/// `earlier` has the experiment's moves that still stand, the oldest first.
BranchPlan plan_branch(const std::string& name, const SavedWork& work, const std::vector<BranchMove>& earlier,
                       const Depot& depot);

/// For a person: each commit that a branch would get, with its diff, and then those that it would not.
std::string show_commits(const SavedWork& work, const Depot& depot);

}  // namespace sandbox::project

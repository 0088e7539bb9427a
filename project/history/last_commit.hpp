#pragma once

#include "core/model/experiment.hpp"
#include "core/model/merge.hpp"
#include "project/history/saved_commits.hpp"

// What a sandbox has left uncommitted becomes a last commit.
namespace sandbox::project {

/// All that was saved of a sandbox.
struct SavedWork {
  Experiment experiment;
  Baseline baseline;
  ChangeSet changes;
  StoredFiles commits;
};

struct FinalTree {
  /// Of the workspace, as a view.
  std::string id;
  /// Changes that no commit can carry.
  std::vector<Conflict> left_out;
  /// The files that differ from `HEAD` just as the host's did.
  Strings hosts_own;
};

FinalTree write_final_tree(const SavedWork& work, const SavedRepository& saved, const Depot& depot);

/// It has the same id whenever the same work is committed. `parent` may be empty.
std::string commit_final_tree(const SavedWork& work, const std::string& tree, const std::string& parent,
                              const Git& git);

}  // namespace sandbox::project

#pragma once

#include "project/history/graft.hpp"
#include "project/history/last_commit.hpp"

namespace sandbox::project {

/// What a commit changes from each of its parents, with paths from the project's top. Throws `BranchRefusal`
/// at a change outside the project.
std::vector<TreeChange> own_changes(const GitCommit& commit, const std::string& project_prefix,
                                    const Git& git, const std::string& empty_tree);

/// Throws `BranchRefusal` at the first change that must not reach the host.
void check_changes(const std::vector<TreeChange>& changes, const SavedWork& work,
                   const SavedRepository& saved, const Settings& settings);

}  // namespace sandbox::project

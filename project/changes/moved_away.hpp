#pragma once

#include "project/changes/survey.hpp"

namespace sandbox::project {

/// The files in ignored places that have the bytes or the name of a file which `changes` delete. Each is
/// owed, since it may be the other half of a move.
std::vector<SideEntry> find_moved_away(const Survey& survey, const std::vector<Change>& changes,
                                       FileTree& workspace);

}  // namespace sandbox::project

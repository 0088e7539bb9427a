#pragma once

#include <set>

#include "core/model/files.hpp"

namespace sandbox::project {

/// The paths among `changes` to leave alone, so that a move is never reduced to its deletion: deletions, and
/// the new files that need their names. `omissions` are the sandbox's files that an apply or a patch does not
/// bring. A deletion stands if there are none, or if one of `globs` asks for it apart from them.
std::set<std::string> hold_deletions(const std::vector<Change>& changes,
                                     const std::vector<std::string>& omissions,
                                     const std::vector<std::string>& globs);

}  // namespace sandbox::project

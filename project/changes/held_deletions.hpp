#pragma once

#include <set>

#include "core/model/files.hpp"

namespace sandbox::project {

/// A file of the sandbox that an apply or a patch does not bring.
struct Omission {
  std::string path;
  std::int64_t size = 0;
  /// Its bytes cannot be had, so it could be what became of any file.
  bool lacks_content = false;
};

/// The paths among `changes` to leave alone, so that a move is never reduced to its deletion: deletions, and
/// the new files that need their names. A deletion stands if one of `globs` asks for it apart from the
/// omissions.
std::set<std::string> hold_deletions(const std::vector<Change>& changes,
                                     const std::vector<Omission>& omissions,
                                     const std::vector<std::string>& globs);

}  // namespace sandbox::project

#include "project/changes/held_deletions.hpp"

#include <algorithm>

#include "core/base/globs.hpp"
#include "core/base/paths.hpp"

namespace sandbox::project {

std::set<std::string> hold_deletions(const std::vector<Change>& changes,
                                     const std::vector<std::string>& omissions,
                                     const std::vector<std::string>& globs) {
  if (omissions.empty()) return {};
  auto asking = globs;
  std::erase_if(asking, [&](const std::string& glob) {
    return std::ranges::any_of(omissions, [&](const auto& path) { return glob_covers(glob, path); });
  });

  std::set<std::string, std::less<>> deletions;
  for (const auto& change : changes) {
    if (!change.after && !any_glob_covers(asking, change.path)) deletions.insert(change.path);
  }
  std::set<std::string> held(deletions.begin(), deletions.end());
  for (const auto& change : changes) {
    const auto inner = deletions.lower_bound(change.path + "/");
    bool is_blocked = inner != deletions.end() && is_within(*inner, change.path);
    for (auto above = parent_of(change.path); !above.empty(); above = parent_of(above)) {
      is_blocked = is_blocked || deletions.contains(above);
    }
    if (is_blocked) held.insert(change.path);
  }
  return held;
}

}  // namespace sandbox::project

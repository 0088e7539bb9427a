#include "project/changes/held_deletions.hpp"

#include <algorithm>

#include "core/base/globs.hpp"
#include "core/base/paths.hpp"

namespace sandbox::project {

std::set<std::string> hold_deletions(const std::vector<Change>& changes,
                                     const std::vector<Omission>& omissions,
                                     const std::vector<std::string>& globs) {
  if (omissions.empty()) return {};
  const bool holds_all = std::ranges::any_of(omissions, &Omission::lacks_content);
  std::set<std::int64_t> sizes;
  for (const auto& omission : omissions) sizes.insert(omission.size);
  sizes.erase(0);
  auto asking = globs;
  std::erase_if(asking, [&](const std::string& glob) {
    return std::ranges::any_of(omissions, [&](const Omission& it) { return glob_covers(glob, it.path); });
  });

  std::set<std::string, std::less<>> deletions;
  for (const auto& change : changes) {
    if (change.after || any_glob_covers(asking, change.path)) continue;
    if (holds_all || sizes.contains(change.before.value().size)) deletions.insert(change.path);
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

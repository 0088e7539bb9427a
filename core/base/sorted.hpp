#pragma once

#include <algorithm>

// For long lists of files, which are usually sorted already.
namespace sandbox {

template <class Items, class Key>
void sort_if_needed(Items& items, Key key) {
  if (!std::ranges::is_sorted(items, {}, key)) std::ranges::sort(items, {}, key);
}

/// Calls `visit` for each `path` in two lists that are sorted by it, with a pointer to the item of each list.
/// That is null where a list lacks the path.
template <class Old, class Fresh, class Visit>
void walk_by_path(const Old& old_items, const Fresh& fresh_items, const Visit& visit) {
  auto old = old_items.begin();
  for (const auto& fresh : fresh_items) {
    for (; old != old_items.end() && old->path < fresh.path; ++old) visit(&*old, nullptr);
    const bool is_in_both = old != old_items.end() && old->path == fresh.path;
    visit(is_in_both ? &*old++ : nullptr, &fresh);
  }
  for (; old != old_items.end(); ++old) visit(&*old, nullptr);
}

}  // namespace sandbox

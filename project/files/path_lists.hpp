#pragma once

#include <algorithm>
#include <vector>

#include "core/base/paths.hpp"
#include "core/base/sorted.hpp"

namespace sandbox::project {

/// Among items that are sorted by their `path`. Null if none has it.
template <class Item>
const Item* find_by_path(const std::vector<Item>& items, const std::string& path) {
  const auto found = std::ranges::lower_bound(items, path, {}, &Item::path);
  return found != items.end() && found->path == path ? &*found : nullptr;
}

/// It is quick for those that are sorted already.
template <class Items>
void sort_by_path(Items& items) {
  sort_if_needed(items, &Items::value_type::path);
}

/// Not the top of the tree.
template <class Set>
void add_with_folders(std::string_view path, Set& paths) {
  while (!path.empty() && paths.emplace(path).second) path = parent_of(path);
}

inline bool is_within_any(std::string_view path, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders, [&](const std::string& folder) { return is_within(path, folder); });
}

}  // namespace sandbox::project

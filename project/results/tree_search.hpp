#pragma once

#include <set>

#include "core/backend/guest.hpp"

namespace sandbox::project {

/// Shows `visit` what lies under `top`, level by level, but not the folders with a name in `passed_over`.
/// Returns false if it gave up: the tree is huge, or `visit` returned false.
bool search_tree(FileTree& tree, const std::string& top, int max_depth,
                 const std::set<std::string_view>& passed_over,
                 const std::function<bool(const FileInfo&)>& visit);

}  // namespace sandbox::project

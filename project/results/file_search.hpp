#pragma once

#include <set>

#include "core/backend/guest.hpp"

namespace sandbox::project {

/// Reports the files under `top`, ignored ones too, but not those of dependencies or in a folder with a name
/// in `passed_over`. Returns false if there were too many to report all.
bool search_files(FileTree& tree, const std::string& top, std::set<std::string_view> passed_over,
                  const std::function<void(const FileInfo&)>& found);

}  // namespace sandbox::project

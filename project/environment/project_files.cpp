#include "project/environment/project_files.hpp"

#include <algorithm>

#include "project/files/compiled_pattern.hpp"

namespace sandbox::environment {

Strings ProjectFiles::under(const std::string& folder) const {
  if (folder.empty()) return {paths_.begin(), paths_.end()};
  // `0` follows the slash.
  return {paths_.lower_bound(folder + "/"), paths_.lower_bound(folder + "0")};
}

Strings ProjectFiles::matching(const std::string& pattern) const {
  const auto compiled = project::compiled_pattern(pattern);
  Strings found;
  std::ranges::copy_if(paths_, std::back_inserter(found),
                       [&](const std::string& path) { return RE2::FullMatch(path, *compiled); });
  return found;
}

std::string ProjectFiles::bytes(const std::string& path) const {
  return has(path) ? reader_(path).value_or("") : "";
}

}  // namespace sandbox::environment

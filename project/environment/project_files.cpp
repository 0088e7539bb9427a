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

Json ProjectFiles::json(const std::string& path) const {
  constexpr std::size_t kMostBytes = 65'536;
  constexpr std::size_t kMostKept = 64;
  if (!has(path)) return {};
  if (const auto known = small_documents_.find(path); known != small_documents_.end()) return known->second;
  const auto content = bytes(path);
  auto document = parse_json(path, content);
  if (content.size() <= kMostBytes && small_documents_.size() < kMostKept)
    small_documents_.emplace(path, document);
  return document;
}

}  // namespace sandbox::environment

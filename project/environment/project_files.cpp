#include "project/environment/project_files.hpp"

#include <algorithm>

#include "project/files/compiled_pattern.hpp"

namespace sandbox::environment {

std::span<const std::string> ProjectFiles::paths_under(const std::string& folder) const {
  if (folder.empty()) return paths_;
  // `0` follows the slash.
  return {std::ranges::lower_bound(paths_, folder + "/"), std::ranges::lower_bound(paths_, folder + "0")};
}

Strings ProjectFiles::under(const std::string& folder) const {
  const auto paths = paths_under(folder);
  return {paths.begin(), paths.end()};
}

/// A plan asks dozens of times, and one search of all the lines is far quicker than one for each path.
Strings ProjectFiles::matching(const std::string& pattern, const std::string& folder) const {
  if (!last_search_ || last_search_->folder != folder) {
    auto& lines = last_search_.emplace(Search{folder}).lines;
    for (const auto& path : paths_under(folder)) {
      if (path.find('\n') == std::string::npos)
        lines.append(path, folder.empty() ? 0 : folder.size() + 1) += '\n';
    }
  }
  if (const auto known = last_search_->found.find(pattern); known != last_search_->found.end())
    return known->second;
  const re2::StringPiece lines(last_search_->lines);
  const auto compiled =
      project::compiled_pattern("(?m)^(?:" + pattern + ")$", project::LineBreaks::never_match);
  Strings found;
  re2::StringPiece line;
  for (std::size_t at = 0;
       at < lines.size() && compiled->Match(lines, at, lines.size() - 1, RE2::UNANCHORED, &line, 1);
       at = static_cast<std::size_t>(line.data() - lines.data()) + line.size() + 1)
    found.emplace_back(line.data(), line.size());
  return last_search_->found[pattern] = std::move(found);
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

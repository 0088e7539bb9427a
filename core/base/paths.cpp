#include "core/base/paths.hpp"

#include <algorithm>
#include <vector>

#include <fnmatch.h>

#include "core/base/text.hpp"

namespace sandbox {
namespace {

/// For each count of the pattern's leading parts, whether those parts can match all of `path`.
std::vector<bool> matching_prefixes(const std::vector<std::string_view>& parts, std::string_view path,
                                    DotFiles dot_files) {
  const auto skip_stars = [&](std::vector<bool> reached) {
    // A final `**` needs at least one name: `a/**` does not match `a`.
    for (std::size_t at = 0; at + 1 < parts.size(); ++at) {
      if (reached[at] && parts[at] == "**") reached[at + 1] = true;
    }
    return reached;
  };
  const int flags = dot_files == DotFiles::hidden ? FNM_PERIOD : 0;
  std::vector<bool> reached(parts.size() + 1);
  reached[0] = true;
  reached = skip_stars(reached);
  for (const auto name : split(path, '/')) {
    std::vector<bool> next(parts.size() + 1);
    for (std::size_t at = 0; at < parts.size(); ++at) {
      if (!reached[at]) continue;
      if (parts[at] == "**") {
        next[at] = next[at + 1] = true;
      } else if (::fnmatch(std::string(parts[at]).c_str(), std::string(name).c_str(), flags) == 0) {
        next[at + 1] = true;
      }
    }
    reached = skip_stars(next);
  }
  return reached;
}

}  // namespace

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!path.empty() && !name.empty() && !path.ends_with('/')) path += '/';
  return path.append(name);
}

std::string_view parent_of(std::string_view path) {
  const auto slash = path.rfind('/');
  return slash == std::string_view::npos ? std::string_view() : path.substr(0, slash);
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view stem_of(std::string_view path) {
  const auto name = base_name(path);
  return name.substr(0, name.find('.'));
}

std::string normalise_path(std::string_view path) {
  std::string normal;
  for (const auto name : split(path, '/')) {
    if (name == "..") {
      normal.resize(parent_of(normal).size());
    } else if (!name.empty() && name != ".") {
      normal.append("/").append(name);
    }
  }
  return normal.empty() ? "/" : normal;
}

bool is_within(std::string_view path, std::string_view folder) {
  if (folder.empty() || folder == "/") return true;
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

std::string expand_home(std::string_view path, std::string_view home) {
  if (path != "~" && !path.starts_with("~/")) return std::string(path);
  return std::string(home).append(path.substr(1));
}

bool path_matches(std::string_view pattern, std::string_view path, DotFiles dot_files) {
  return matching_prefixes(split(pattern, '/'), path, dot_files).back();
}

bool may_match_under(std::string_view pattern, std::string_view folder, DotFiles dot_files) {
  auto reached = matching_prefixes(split(pattern, '/'), folder, dot_files);
  reached.pop_back();
  return std::ranges::find(reached, true) != reached.end();
}

}  // namespace sandbox

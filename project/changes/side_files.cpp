#include "project/changes/side_files.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/globs.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/files/caches.hpp"

namespace sandbox::project {

bool is_named(const SideFile& file, const std::vector<std::string>& globs) {
  const auto renamed =
      join_path(parent_of(file.excluded_root), "\x01") + file.path.substr(file.excluded_root.size());
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return glob_covers(glob, file.path) && !glob_covers(glob, renamed);
  });
}

bool spells_out(const std::vector<std::string>& globs, const std::string& path) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    const auto reaches = [&](const std::string& it) {
      return glob_covers(glob, it) || glob_may_reach_into(glob, it);
    };
    const auto renamed = join_path(parent_of(path), "\x01");
    return (reaches(path) && !reaches(renamed)) || (glob_covers(glob, path) && !glob_covers(glob, renamed));
  });
}

std::vector<std::string> excluded_work(const ChangeSet& look) {
  std::vector<std::string> paths(look.excluded_paths.begin(),
                                 look.excluded_paths.end() - look.excluded_caches);
  // A stored look may have no count of caches.
  std::erase_if(paths, [](std::string_view path) {
    const bool is_folder = path.ends_with('/');
    return has_cache_name(path.substr(0, path.size() - (is_folder ? 1 : 0)), is_folder);
  });
  return paths;
}

std::vector<std::string> side_file_warnings(const ChangeSet& look) {
  // Below the top, these names are as likely to hold source as output.
  static const RE2 ambiguous(".+/(build|target|vendor)/");
  std::vector<std::string> warnings;
  auto folders = excluded_work(look);
  std::erase_if(folders, [](const auto& path) { return !RE2::FullMatch(path, ambiguous); });
  if (!folders.empty()) {
    warnings.push_back(fmt::format(
        "These folders count as build output, and are in no patch: {}. To apply one, name it in the paths of "
        "apply_changes.",
        join(folders, ", ")));
  }
  std::set<std::string> unsaved;
  for (const auto& file : look.side_files) {
    if (file.version.digest.empty()) unsaved.insert(abbreviate(file.excluded_root, 200));
  }
  if (!unsaved.empty()) {
    warnings.push_back(fmt::format("There was no room to save all that is ignored or excluded in {}.",
                                   some_of({unsaved.begin(), unsaved.end()})));
  }
  return warnings;
}

}  // namespace sandbox::project

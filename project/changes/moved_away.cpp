#include "project/changes/moved_away.hpp"

#include <algorithm>
#include <set>

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"

namespace sandbox::project {
namespace {

/// Digests by size.
using Missing = std::multimap<std::int64_t, std::string_view>;

Missing find_missing(const std::vector<Change>& changes) {
  std::set<std::string_view> kept;
  for (const auto& change : changes) {
    if (change.after) kept.insert(change.after->digest);
  }
  Missing missing;
  for (const auto& change : changes) {
    const auto& before = change.before;
    if (!change.after && before->size > 0 && !kept.contains(before->digest))
      missing.emplace(before->size, before->digest);
  }
  return missing;
}

std::vector<FileInfo> files_under(const FileInfo& place, FileTree& workspace, std::int64_t& entries_left) {
  if (place.kind != FileKind::folder) return {place};
  std::vector<FileInfo> files;
  for (std::vector folders{place.path}; !folders.empty() && entries_left > 0;) {
    workspace.list(std::exchange(folders, {}), [&](FileInfo file) {
      if (--entries_left < 0) return;
      if (file.kind == FileKind::file) files.push_back(file);
      if (file.kind == FileKind::folder && base_name(file.path) != "node_modules")
        folders.push_back(file.path);
    });
  }
  return files;
}

bool has_missing_bytes(const FileInfo& file, const Missing& missing, FileTree& workspace) {
  const auto [first, last] = missing.equal_range(file.size);
  if (first == last || file.kind != FileKind::file) return false;
  Digest digest(Digest::sha256);
  // One that cannot be read may well be the same.
  if (workspace.read(file.path, Links::refuse, file.size, [&](std::string_view bytes) { digest.add(bytes); }))
    return true;
  return std::any_of(first, last,
                     [found = std::move(digest).hex()](const auto& it) { return it.second == found; });
}

}  // namespace

std::vector<SideEntry> find_moved_away(const Survey& survey, const std::vector<Change>& changes,
                                       FileTree& workspace) {
  const auto missing = find_missing(changes);
  if (missing.empty()) return {};
  std::set<std::pair<std::string_view, std::int64_t>> still_there;
  for (const auto& [path, known] : survey.known) {
    const auto size = known.entry->version.size;
    if (known.is_present && !known.is_folder() && size > 0) still_there.emplace(base_name(path), size);
  }
  const auto is_copy = [&](const FileInfo& file) {
    return still_there.contains({base_name(file.path), file.size});
  };

  std::vector<SideEntry> moved;
  std::int64_t entries_left = 50'000;
  for (const auto& place : survey.set_aside) {
    if (base_name(place.path) == "node_modules") continue;
    const auto files = files_under(place, workspace, entries_left);
    // A build or an install copies the sources, and keeps its copy of one that is deleted later.
    if (std::ranges::any_of(files, is_copy)) continue;
    for (const auto& file : files) {
      if (has_missing_bytes(file, missing, workspace)) moved.push_back({file, place.path, true});
    }
  }
  return moved;
}

}  // namespace sandbox::project

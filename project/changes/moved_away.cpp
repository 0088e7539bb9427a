#include "project/changes/moved_away.hpp"

#include <algorithm>
#include <set>

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "project/files/caches.hpp"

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

/// A file that was moved and then edited can be told only by its name. A build has such names too, but beside
/// those of the sources that remain.
bool is_made_by_hand(const std::vector<FileInfo>& files, const std::set<std::string_view>& gone_names,
                     const std::set<std::string_view>& living_stems) {
  constexpr std::size_t kMostFiles = 100;
  return files.size() <= kMostFiles && std::ranges::none_of(files, [&](const FileInfo& file) {
           return !gone_names.contains(base_name(file.path)) && living_stems.contains(stem_of(file.path));
         });
}

/// Without the names that another file of the project has.
std::set<std::string_view> names_that_went(const Survey& survey, const std::vector<Change>& changes) {
  std::set<std::string_view> names;
  for (const auto& change : changes) {
    if (!change.after) names.insert(base_name(change.path));
  }
  for (const auto& change : changes) {
    if (!change.before) names.erase(base_name(change.path));
  }
  for (const auto& [path, known] : survey.known) {
    if (known.is_present) names.erase(base_name(path));
  }
  return names;
}

}  // namespace

std::vector<SideEntry> find_moved_away(const Survey& survey, const std::vector<Change>& changes,
                                       FileTree& workspace) {
  const auto missing = find_missing(changes);
  if (missing.empty()) return {};
  std::set<std::pair<std::string_view, std::int64_t>> still_there;
  std::set<std::string_view> living_stems;
  for (const auto& [path, known] : survey.known) {
    if (known.is_present && !known.is_folder() && !stem_of(path).empty()) living_stems.insert(stem_of(path));
    const auto size = known.entry->version.size;
    if (known.is_present && !known.is_folder() && size > 0) still_there.emplace(base_name(path), size);
  }
  const auto is_copy = [&](const FileInfo& file) {
    return still_there.contains({base_name(file.path), file.size});
  };

  const auto gone_names = names_that_went(survey, changes);
  std::vector<SideEntry> moved;
  std::int64_t entries_left = 50'000;
  // Caches go last, as they could use up the entries.
  auto places = survey.set_aside;
  const auto is_no_cache = [](const FileInfo& it) {
    return !has_cache_name(it.path, it.kind == FileKind::folder);
  };
  std::ranges::sort(places, {}, [&](const FileInfo& it) { return std::pair(!is_no_cache(it), it.path); });
  for (const auto& place : places) {
    // Installed packages are too many to search, and the top ones are hardly where a file moves to.
    if (place.path == "node_modules") continue;
    const auto files = files_under(place, workspace, entries_left);
    // A build or an install copies the sources, and keeps its copy of one that is deleted later.
    if (std::ranges::any_of(files, is_copy)) continue;
    const bool goes_by_names = is_no_cache(place) && is_made_by_hand(files, gone_names, living_stems);
    for (const auto& file : files) {
      if ((goes_by_names && gone_names.contains(base_name(file.path))) ||
          has_missing_bytes(file, missing, workspace))
        moved.push_back({file, place.path, true});
    }
  }
  return moved;
}

}  // namespace sandbox::project

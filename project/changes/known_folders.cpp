#include "project/changes/known_folders.hpp"

#include <unordered_map>

#include "core/base/paths.hpp"
#include "guest/shared/fingerprint.hpp"

namespace sandbox::project {

KnownFolders::KnownFolders(std::span<Survey::KnownPath> known, const std::vector<std::string>& dated) {
  std::unordered_map<std::string_view, std::size_t> positions{{"", 0}};
  const auto is_file = [](const Survey::KnownPath& it) {
    return !it.second.is_folder() && !it.second.is_left_behind();
  };
  for (auto next = known.begin(); next != known.end();) {
    if (next->second.is_folder()) {
      positions.emplace(next->first, paths_.size());
      paths_.emplace_back(next->first);
      fingerprints_.emplace_back();
      runs_of_files_.emplace_back();
    }
    const auto folder = parent_of(next->first);
    const auto position = is_file(*next) ? positions.find(folder) : positions.end();
    if (position == positions.end()) {
      ++next;
      continue;
    }
    const auto first = next;
    for (; next != known.end() && is_file(*next) && parent_of(next->first) == folder; ++next) {
      const auto name = next->first.substr(folder.empty() ? 0 : folder.size() + 1);
      fingerprints_[position->second] += wire::fingerprint(name, next->second.entry->version.stamp);
    }
    runs_of_files_[position->second].emplace_back(first, next);
  }
  for (const auto& path : dated) {
    if (const auto position = positions.find(parent_of(path)); position != positions.end())
      ++fingerprints_[position->second];
  }
}

void KnownFolders::note_unchanged(std::size_t position) {
  for (const auto files : runs_of_files_.at(position)) {
    for (auto& [path, known] : files) known.is_present = known.is_untouched = true;
  }
}

}  // namespace sandbox::project

#include "project/files/stamps.hpp"

#include <unordered_map>

#include "project/files/too_many_files.hpp"

namespace sandbox::project {

void list_against(const Baseline& baseline, FileTree& workspace, const Settings& settings,
                  const std::function<void(const FileInfo&, std::optional<std::size_t>)>& found) {
  std::unordered_map<std::string_view, std::size_t> places(baseline.entries.size());
  for (const auto& entry : baseline.entries) places.emplace(entry.path, &entry - baseline.entries.data());
  auto entries_left = std::ssize(places) + 2 * settings.max_project_files;
  workspace.list(folders_of(baseline), [&](const FileInfo& file) {
    if (--entries_left < 0) throw too_many_files(settings);
    const auto place = places.find(file.path);
    found(file, place == places.end() ? std::nullopt : std::optional(place->second));
  });
}

std::string find_untouched(const Baseline& baseline, Guest& guest, const Settings& settings) {
  std::string untouched(baseline.entries.size(), 0);
  list_against(baseline, guest, settings, [&](const FileInfo& file, std::optional<std::size_t> index) {
    if (index && file.stamp != 0 && file.stamp == baseline.entries[*index].version.stamp)
      untouched[*index] = 1;
  });
  return untouched;
}

std::vector<std::int64_t> find_stamps(const Baseline& baseline, FileTree& workspace,
                                      const Settings& settings) {
  std::vector<std::int64_t> stamps(baseline.entries.size());
  list_against(baseline, workspace, settings, [&](const FileInfo& file, std::optional<std::size_t> index) {
    if (index) stamps[*index] = file.stamp;
  });
  return stamps;
}

void renew_stamps(Baseline& baseline, const std::vector<std::int64_t>& in_copy) {
  for (std::size_t index = 0; index < baseline.entries.size(); ++index) {
    if (auto& stamp = baseline.entries[index].version.stamp; stamp != 0) stamp = in_copy.at(index);
  }
}

}  // namespace sandbox::project

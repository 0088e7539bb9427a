#include "project/environment/reads.hpp"

#include <algorithm>

#include "core/base/byte_size.hpp"
#include "core/base/sorted.hpp"
#include "project/files/path_lists.hpp"

namespace sandbox::environment {

void note_reads(const Baseline& baseline, Guest& guest, std::set<std::string>& read) {
  constexpr std::int64_t kRequestBytes = 128 * kKiB;
  std::vector<std::string> batch;
  std::int64_t bytes = 0;
  const auto ask = [&] {
    for (const auto& file : guest.survey_edits(std::exchange(batch, {}))) {
      if (file.use != EditedFile::Use::unread) read.insert(file.path);
    }
    bytes = 0;
  };
  if (!baseline.history.empty()) batch.emplace_back(kRepositoryMark);
  for (const auto& [path, version, ignored, from_image] : baseline.entries) {
    if (from_image || version.kind != FileKind::file || read.contains(path)) continue;
    batch.push_back(path);
    bytes += std::ssize(path) + 4;
    if (bytes > kRequestBytes) ask();
  }
  ask();
}

std::vector<std::string> edits_between(const Baseline& cached, const Baseline& now) {
  const auto digest_of = [](const BaselineEntry* it) {
    return it == nullptr || it->from_image ? "" : std::string_view(it->version.digest);
  };
  std::vector<std::string> edits;
  walk_by_path(cached.entries, now.entries, [&](const BaselineEntry* old, const BaselineEntry* fresh) {
    if (digest_of(old) != digest_of(fresh)) edits.push_back((old != nullptr ? old : fresh)->path);
  });
  return edits;
}

bool would_read(const std::vector<std::string>& read, const std::map<std::string, std::string>& inputs,
                const Baseline& cached, const std::vector<std::string>& edits) {
  const std::set<std::string_view> files(read.begin(), read.end());
  std::set<std::string_view> folders;
  for (const auto& path : read) {
    if (inputs.contains(path) || path == kRepositoryMark) continue;
    folders.insert(parent_of(path));
    // A folder that only leads to source was listed on the way.
    project::add_with_folders(parent_of(path), folders);
  }
  return std::ranges::any_of(edits, [&](const std::string& path) {
    const auto* known = project::find_by_path(cached.entries, path);
    if (path == kRepositoryMark) return files.contains(path);
    if (known != nullptr && known->version.kind == FileKind::file) return files.contains(path);
    auto folder = parent_of(path);
    while (!folder.empty() && project::find_by_path(cached.entries, std::string(folder)) == nullptr)
      folder = parent_of(folder);
    return folders.contains(folder);
  });
}

}  // namespace sandbox::environment

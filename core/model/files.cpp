#include "core/model/files.hpp"

#include <re2/re2.h>
#include <sys/stat.h>

namespace sandbox {

FileKind kind_of_mode(std::uint32_t mode) {
  if (S_ISREG(mode)) return FileKind::file;
  if (S_ISDIR(mode)) return FileKind::folder;
  return S_ISLNK(mode) ? FileKind::link : FileKind::other;
}

std::vector<std::string> folders_of(const Baseline& baseline) {
  std::vector<std::string> folders{""};
  for (const auto& entry : baseline.entries) {
    if (entry.version.kind == FileKind::folder) folders.push_back(entry.path);
  }
  return folders;
}

bool is_test_path(const std::string& path) {
  static const RE2 test_path(
      R"((^|/)(tests?|spec|__tests__)/|(^|/)test[-_][^/]*$|((^|[/_.-])(tests?|spec)|[a-z]Tests?)\.\w+$)");
  return RE2::PartialMatch(path, test_path);
}

ChangeStats stats_of(const ChangeSet& change_set) {
  ChangeStats stats;
  for (const auto& change : change_set.changes) {
    stats.files_created += change.type() == ChangeType::created ? 1 : 0;
    stats.files_modified += change.type() == ChangeType::modified ? 1 : 0;
    stats.files_deleted += change.type() == ChangeType::deleted ? 1 : 0;
    if (is_test_path(change.path)) {
      stats.test_files_altered += change.type() == ChangeType::created ? 0 : 1;
      stats.test_insertions += change.insertions;
      stats.test_deletions += change.deletions;
    }
    stats.insertions += change.insertions;
    stats.deletions += change.deletions;
  }
  return stats;
}

}  // namespace sandbox

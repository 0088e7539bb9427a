#include "core/files.hpp"

#include <sys/stat.h>

namespace sandbox {

FileKind kind_of_mode(std::uint32_t mode) {
  if (S_ISREG(mode)) return FileKind::file;
  if (S_ISDIR(mode)) return FileKind::folder;
  return S_ISLNK(mode) ? FileKind::link : FileKind::other;
}

ChangeStats stats_of(const ChangeSet& change_set) {
  ChangeStats stats;
  for (const auto& change : change_set.changes) {
    stats.files_created += change.type() == ChangeType::created ? 1 : 0;
    stats.files_modified += change.type() == ChangeType::modified ? 1 : 0;
    stats.files_deleted += change.type() == ChangeType::deleted ? 1 : 0;
    stats.insertions += change.insertions;
    stats.deletions += change.deletions;
  }
  return stats;
}

}  // namespace sandbox

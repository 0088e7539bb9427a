#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <sys/stat.h>

namespace sandbox::docker {

struct ArchiveEntry {
  /// Relative.
  std::string path;
  std::string_view content;
  mode_t mode = S_IFREG | 0755U;
  uid_t user = 0;
  gid_t group = 0;
};

/// A tar archive.
std::string archive_of(const std::vector<ArchiveEntry>& entries);

}  // namespace sandbox::docker

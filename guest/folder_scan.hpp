#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <dirent.h>
#include <sys/stat.h>

#include "guest/process_facts.hpp"
#include "guest/workspace.hpp"

namespace sandbox::guest {

/// Gives a file its `FileInfo::stamp`, unless it could change from now on and keep its times.
class Stamper {
 public:
  /// Mappings need no search while no program runs.
  explicit Stamper(bool heeds_mappings);
  std::int64_t stamp_of(const struct stat& status) const;

 private:
  /// The earliest date that a new change can get.
  std::int64_t now_ns_;
  MappedFiles mapped_;
};

using FolderListing = std::unique_ptr<DIR, int (*)(DIR*)>;
/// Null, with errno set, if it cannot be opened.
FolderListing open_listing(const Workspace& workspace, const std::string& path);

struct FolderSummary {
  /// As `wire::fingerprint` makes it.
  std::uint64_t fingerprint = 0;
  std::vector<std::string> inner_folders;
};

/// Nothing for a folder that is huge, or has a file with no stamp. `watch` is called before each file is
/// examined. With it, there is nothing either if it gives false, or a file has a second name.
std::optional<FolderSummary> summarise_folder(const Workspace& workspace, const std::string& path,
                                              const Stamper& stamper,
                                              const std::function<bool(const char* name)>& watch = {});

/// Summarises folders on several cores. After a moment it returns, having done at least the first.
std::vector<std::optional<FolderSummary>> scan_folders(const Workspace& workspace,
                                                       std::span<const std::string> folders,
                                                       const Stamper& stamper);

}  // namespace sandbox::guest

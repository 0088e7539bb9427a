#pragma once

#include <algorithm>

#include "core/backend/guest.hpp"
#include "core/model/settings.hpp"

// Lists a sandbox's workspace, and sorts out which of its paths belong to the project.
namespace sandbox::project {

/// A file that counts as no change, and is no cache.
struct SideEntry {
  FileInfo file;
  /// As in `SideFile`.
  std::string excluded_root;
  bool is_owed = false;
};

struct Survey {
  struct Known {
    const BaselineEntry* entry = nullptr;
    bool is_present = false;
    bool is_untouched = false;
    /// Of an untouched file, only if it was asked for.
    std::int64_t changed_ns = 0;

    bool is_folder() const { return entry->version.kind == FileKind::folder; }
    /// The host has something here that the sandbox never got, so no patch could create it.
    bool is_left_behind() const { return entry->version.kind == FileKind::other; }
  };

  using KnownPath = std::pair<std::string_view, Known>;

  const Known* find(std::string_view path) const {
    const auto found = std::ranges::lower_bound(known, path, {}, &KnownPath::first);
    return found == known.end() || found->first != path ? nullptr : &found->second;
  }

  /// The baseline's paths, sorted.
  std::vector<KnownPath> known;
  /// The project's files that are new, or have a new stamp.
  std::vector<FileInfo> touched;
  /// Those that are owed, were applied before, or are wanted.
  std::vector<SideEntry> side_entries;
  /// The new paths that are no change, and not what is in them.
  std::vector<FileInfo> set_aside;
  /// As in `ChangeSet`.
  std::vector<std::string> excluded_paths;
  std::int64_t excluded_caches = 0;
  std::int64_t top_changed_ns = 0;
};

/// `wanted` has the globs of the side files to find. With nothing, as opposed to no globs, ignored folders
/// are not even opened to see whether they are caches. `dated` are the files whose dates are needed. The
/// result refers to `baseline`.
Survey survey_workspace(const Baseline& baseline, const std::optional<std::vector<std::string>>& wanted,
                        FileTree& workspace, const Settings& settings,
                        const std::vector<std::string>& dated = {});

}  // namespace sandbox::project

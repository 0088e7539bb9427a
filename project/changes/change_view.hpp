#pragma once

#include "core/base/byte_size.hpp"
#include "core/model/contents.hpp"
#include "core/model/files.hpp"

// A change set, cut to fit a result.
namespace sandbox::project {

struct ViewLimits {
  bool include_diffs = false;
  std::int64_t max_files = 50;
  /// The defaults keep a result under the size at which clients start to cut it themselves.
  std::int64_t bytes_per_list = 8 * kKiB;
  /// The entries of `changes` take their share first, and their diffs the rest.
  std::int64_t bytes_of_changes = 64 * kKiB;
  std::int64_t max_file_bytes = 0;
  /// Globs that choose the changes to show; none for all.
  std::vector<std::string> paths;
};

struct ShownChange {
  Change change;
  /// Nothing if the file was deleted, or is over `max_file_bytes`.
  std::optional<std::int64_t> size_bytes;
  std::optional<std::string> diff;
};

struct ChangeView {
  std::string experiment_id;
  /// Of all changes, and of those that `paths` chose.
  ChangeStats totals;
  ChangeStats chosen;
  std::vector<std::string> created;
  std::vector<std::string> modified;
  std::vector<std::string> deleted;
  std::vector<std::string> excluded_paths;
  std::vector<ShownChange> changes;
  bool truncated = false;
  std::vector<std::string> notes;
};

ChangeView view_changes(const std::string& experiment_id, ChangeSet change_set, const ViewLimits& limits,
                        const Contents& contents);

}  // namespace sandbox::project

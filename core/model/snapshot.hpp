#pragma once

#include "core/model/experiment.hpp"

namespace sandbox {

enum class SnapshotStatus { creating, ready, gone };
constexpr auto names_of(SnapshotStatus /*tag*/) { return std::array{"CREATING", "READY", "GONE"}; }

/// A sandbox's files at one moment, from which new ones can start.
struct Snapshot {
  std::string id;
  /// Unique within its project.
  std::optional<std::string> name;
  /// The experiment of which it was taken, whose settings a new one inherits.
  Experiment source;
  /// Nothing new starts from it, and it goes with the last sandbox that did. One for forks is so from the
  /// first.
  bool is_retired = false;
  /// Nothing until it is saved.
  std::optional<std::int64_t> size_bytes;
  /// Why it never will be.
  std::optional<std::string> error;
  std::vector<std::string> warnings;
  Timestamp created_at;
  Timestamp used_at;
  /// Set if it is an entry of the cache of environments, which no request can name.
  std::optional<std::string> environment_key;
  /// Its files were removed from outside. Not stored: a listing asks the engine.
  bool is_gone = false;

  SnapshotStatus status() const {
    if (!size_bytes) return SnapshotStatus::creating;
    return is_gone ? SnapshotStatus::gone : SnapshotStatus::ready;
  }
};

}  // namespace sandbox

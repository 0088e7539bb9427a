#pragma once

#include "project/history/history_cache.hpp"

namespace sandbox::project {

struct PackedHistory {
  StoredFiles history;
  /// Only if it has changed.
  std::optional<StoredFiles> cache;
  /// What the sandbox's repository lacks.
  Strings warnings;
};

/// Makes the history that a sandbox gets now. `cached` is what an earlier call with the same `history_key`
/// gave, or empty.
PackedHistory pack_history(const HistoryWish& wish, const HostRepository& repository,
                           const StoredFiles& cached, const Depot& depot);

}  // namespace sandbox::project

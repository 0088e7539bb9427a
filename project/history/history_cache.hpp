#pragma once

#include "project/history/cut.hpp"
#include "project/history/layers.hpp"

namespace sandbox::project {

/// What is kept of a history from one sandbox to the next.
struct HistoryCache {
  std::vector<Layer> layers;
  std::optional<Cut> cut;
  /// As `Withholding` gave them when the layers were made.
  std::set<std::string> secret_contents;
  std::set<std::string> shown_secrets;
  /// Covers what `index` was made from.
  std::string index_key;
  /// With a pack of what is only staged.
  StoredFiles index;
};

HistoryCache read_history_cache(const StoredFiles& files, const Depot& depot);
StoredFiles write_history_cache(const HistoryCache& cache, const Depot& depot);

/// Histories with the same key can share layers.
std::string history_key(const HistoryWish& wish, const HostRepository& repository, const Settings& settings);

}  // namespace sandbox::project

#pragma once

#include "core/model/snapshot.hpp"
#include "store/database.hpp"

// The cache of environments. Each entry is a snapshot with a key.
namespace sandbox::store {

std::optional<Snapshot> find_environment(Database& database, const std::string& key);

/// The most recently used first.
std::vector<Snapshot> list_environments(Database& database);

/// Retires the least recently used, until the rest fit.
void trim_environments(Database& database, std::int64_t most_bytes);

/// When the last command that `is_install` accepts had succeeded.
std::optional<Timestamp> last_install(Database& database, const std::string& experiment_id,
                                      bool (*is_install)(const std::string& command));

}  // namespace sandbox::store

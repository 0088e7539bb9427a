#pragma once

#include "core/model/files.hpp"
#include "core/model/snapshot.hpp"
#include "store/database.hpp"

// The cache of environments. Each entry is a snapshot with a key.
namespace sandbox::store {

std::optional<Snapshot> find_environment(Database& database, const std::string& key);

/// What a cached environment was built from.
struct BuiltFrom {
  Baseline baseline;
  /// The files that its free-form steps read.
  std::vector<std::string> read_paths;
};

void set_read_paths(Database& database, const std::string& id, const std::vector<std::string>& paths);
/// Throws SNAPSHOT_NOT_FOUND.
BuiltFrom load_built_from(Database& database, const std::string& id);

/// The most recently used first.
std::vector<Snapshot> list_environments(Database& database);

/// Retires the least recently used, until the rest fit.
void trim_environments(Database& database, std::int64_t most_bytes);

/// When the last command that `is_install` accepts had succeeded.
std::optional<Timestamp> last_install(Database& database, const std::string& experiment_id,
                                      bool (*is_install)(const std::string& command));

}  // namespace sandbox::store

#pragma once

#include <span>

#include "core/model/files.hpp"
#include "store/database.hpp"

// The entries of baselines. Those that start from the same files share one *tree*, and a large tree is stored
// as its difference from an earlier one of the project.
namespace sandbox::store {

/// Returns its number, whether it is new or not. The entries must be sorted by path.
std::int64_t add_tree(Database& database, const std::string& experiment_id,
                      std::span<const BaselineEntry* const> entries);

/// Whether a tree that had to be read stays in memory. Not for a caller who caches the result itself.
enum class Caching { on, off };

/// Sorted by path, and with no stamps.
std::vector<BaselineEntry> load_entries(Database& database, std::int64_t baseline, Caching caching);
std::optional<BaselineEntry> load_entry(Database& database, std::int64_t baseline, std::string_view path);

/// Until then, their contents count as used.
void forget_unused_trees(Database& database);

}  // namespace sandbox::store

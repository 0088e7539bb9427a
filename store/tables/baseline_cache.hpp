#pragma once

#include <memory>

#include "core/model/files.hpp"

// The large baselines that this process has used last, since loading one is most of the time of a look. A key
// names what never changes, so the cache holds for every connection, whatever other servers do.
namespace sandbox::store {

/// A smaller one is quick to store and to load as it is.
inline constexpr std::size_t kLargeTree = 1000;

/// Null if it is not there.
std::shared_ptr<const Baseline> find_cached(const std::string& key);
void add_to_cache(const std::string& key, const std::shared_ptr<const Baseline>& baseline);
void drop_cached_baselines();

}  // namespace sandbox::store

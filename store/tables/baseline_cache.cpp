#include "store/tables/baseline_cache.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace sandbox::store {
namespace {

/// About 6 MB. The newest stays whatever its size.
constexpr std::size_t kMostCachedEntries = 25'000;

using CacheItem = std::pair<std::string, std::shared_ptr<const Baseline>>;

void with_newest_first(const std::function<void(std::list<CacheItem>&)>& work) {
  static std::mutex mutex;
  static std::list<CacheItem> items;
  const std::scoped_lock lock(mutex);
  work(items);
}

}  // namespace

std::shared_ptr<const Baseline> find_cached(const std::string& key) {
  std::shared_ptr<const Baseline> baseline;
  with_newest_first([&](auto& items) {
    const auto found = std::ranges::find(items, key, &CacheItem::first);
    if (found == items.end()) return;
    items.splice(items.begin(), items, found);
    baseline = found->second;
  });
  return baseline;
}

void add_to_cache(const std::string& key, const std::shared_ptr<const Baseline>& baseline) {
  if (baseline->entries.size() < kLargeTree) return;
  with_newest_first([&](auto& items) {
    auto entries = baseline->entries.size();
    items.remove_if([&](const CacheItem& it) {
      return it.first == key || (entries += it.second->entries.size()) > kMostCachedEntries;
    });
    items.emplace_front(key, baseline);
  });
}

void drop_cached_baselines() {
  with_newest_first([](auto& items) { items.clear(); });
}

}  // namespace sandbox::store

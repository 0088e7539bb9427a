#include "store/tables/file_lists.hpp"

#include <ranges>

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/sorted.hpp"
#include "guest/shared/codec.hpp"
#include "store/tables/baseline_cache.hpp"

namespace sandbox::store {
namespace {

constexpr const char* kEntryColumns =
    "path, kind, permissions, size, digest, ignored, unlike_host, from_image, git_filter";
auto entry_columns(auto& entry) {
  auto& it = entry.version;
  return std::tie(entry.path, it.kind, it.permissions, it.size, it.digest, entry.ignored, it.unlike_host,
                  entry.from_image, it.git_filter);
}

struct TreeRow {
  const BaselineEntry* entry = nullptr;
  bool is_gone = false;
};

using WholeTree = std::shared_ptr<const std::vector<BaselineEntry>>;

std::string digest_of_tree(Database& database, std::int64_t tree) {
  return database.value<std::string>("SELECT digest FROM trees WHERE number = ?", tree);
}

Statement select_rows(Database& database, std::int64_t tree) {
  return database.query(
      fmt::format("SELECT {}, is_gone FROM tree_files WHERE tree = ? ORDER BY path", kEntryColumns), tree);
}

/// Of one that has no base.
WholeTree load_whole_tree(Database& database, std::int64_t tree, Caching caching) {
  const auto digest = digest_of_tree(database, tree);
  auto loaded = find_cached(digest);
  if (!loaded) {
    auto entries = select_rows(database, tree).list<BaselineEntry>(entry_columns<BaselineEntry>);
    entries.shrink_to_fit();
    loaded = std::make_shared<const Baseline>(Baseline{.entries = std::move(entries)});
    if (caching == Caching::on) add_to_cache(digest, loaded);
  }
  return {loaded, &loaded->entries};
}

/// 0 if the project has none.
std::int64_t find_last_whole_tree(Database& database, const std::string& experiment_id) {
  return database.value<std::int64_t>(
      "SELECT ifnull(base, tree) FROM baselines JOIN trees ON trees.number = tree JOIN experiments ON id = "
      "experiment_id "
      "WHERE project_path = (SELECT project_path FROM experiments WHERE id = ?) ORDER BY baselines.number "
      "DESC LIMIT 1",
      experiment_id);
}

std::vector<TreeRow> difference(const std::vector<BaselineEntry>& base,
                                std::span<const BaselineEntry* const> entries) {
  std::vector<TreeRow> rows;
  const auto fresh_entries =
      std::views::transform(entries, [](const auto* it) -> const auto& { return *it; });
  walk_by_path(base, fresh_entries, [&](const BaselineEntry* old, const BaselineEntry* fresh) {
    if (fresh == nullptr) {
      rows.push_back({old, true});
    } else if (old == nullptr || entry_columns(*old) != entry_columns(*fresh)) {
      rows.push_back({fresh});
    }
  });
  return rows;
}

std::int64_t add_rows(Database& database, std::optional<std::int64_t> base,
                      const std::vector<TreeRow>& rows) {
  Digest hash(Digest::sha256);
  if (base) hash.add(digest_of_tree(database, *base));
  for (const auto& [entry, is_gone] : rows) {
    const auto& it = entry->version;
    hash.add(wire::encode(entry->path, it.kind, it.permissions, it.size, it.digest, entry->ignored,
                          it.unlike_host, entry->from_image));
    if (!it.git_filter.empty()) hash.add(wire::encode(it.git_filter));
    if (base) hash.add(wire::encode(is_gone));
  }
  const auto digest = std::move(hash).hex();
  if (const auto known = database.value<std::int64_t>("SELECT number FROM trees WHERE digest = ?", digest)) {
    return known;
  }
  const auto tree = database.value<std::int64_t>(
      "INSERT INTO trees (digest, base) VALUES (?, ?) RETURNING number", digest, base);
  const auto insert = fmt::format("INSERT INTO tree_files (tree, {}, is_gone) VALUES (...)", kEntryColumns);
  for (const auto& [entry, is_gone] : rows) database.run(insert, tree, entry_columns(*entry), is_gone);
  return tree;
}

}  // namespace

std::int64_t add_tree(Database& database, const std::string& experiment_id,
                      std::span<const BaselineEntry* const> entries) {
  if (const auto base = entries.size() >= kLargeTree ? find_last_whole_tree(database, experiment_id) : 0) {
    const auto whole = load_whole_tree(database, base, Caching::on);
    const auto rows = difference(*whole, entries);
    if (rows.empty()) return base;
    if (rows.size() <= entries.size() / 8) return add_rows(database, base, rows);
  }
  std::vector<TreeRow> rows;
  rows.reserve(entries.size());
  for (const auto* entry : entries) rows.push_back({entry});
  return add_rows(database, std::nullopt, rows);
}

std::vector<BaselineEntry> load_entries(Database& database, std::int64_t baseline, Caching caching) {
  const auto tree = database.value<std::int64_t>("SELECT tree FROM baselines WHERE number = ?", baseline);
  const auto base = database.value<std::int64_t>("SELECT base FROM trees WHERE number = ?", tree);
  if (base == 0) return *load_whole_tree(database, tree, caching);
  const auto whole = load_whole_tree(database, base, caching);
  std::vector<BaselineEntry> entries;
  entries.reserve(whole->size() + whole->size() / 7);
  auto old = whole->begin();
  for (auto rows = select_rows(database, tree); rows.next();) {
    BaselineEntry own;
    rows.read(entry_columns(own));
    for (; old != whole->end() && old->path <= own.path; ++old) {
      if (old->path != own.path) entries.push_back(*old);
    }
    if (!rows.get<bool>()) entries.push_back(std::move(own));
  }
  entries.insert(entries.end(), old, whole->end());
  return entries;
}

std::optional<BaselineEntry> load_entry(Database& database, std::int64_t baseline, std::string_view path) {
  static const auto select =
      fmt::format("SELECT {} FROM baseline_files WHERE baseline = ? AND path = ?", kEntryColumns);
  return first_of(database.query(select, baseline, path).list<BaselineEntry>(entry_columns<BaselineEntry>));
}

void forget_unused_trees(Database& database) {
  database.run(
      "DELETE FROM trees WHERE number NOT IN (SELECT tree FROM baselines UNION ALL "
      "SELECT base FROM baselines JOIN trees ON trees.number = tree WHERE base NOT NULL)");
}

}  // namespace sandbox::store

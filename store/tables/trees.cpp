#include "store/tables/trees.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/base/sorted.hpp"
#include "guest/shared/codec.hpp"
#include "store/tables/baseline_cache.hpp"
#include "store/tables/file_lists.hpp"

namespace sandbox::store {
namespace {

constexpr const char* kRuleColumns =
    "project_prefix, request_include, request_exclude, excludes, default_excludes, repositories, "
    "absent_tracked, takes_fixtures, takes_certificates, chosen_at_ns, ignores_case, composes_accents";
auto rule_columns(auto& it) {
  return std::tie(it.project_prefix, it.choice.include, it.choice.exclude, it.excludes, it.default_excludes,
                  it.repositories, it.absent_tracked, it.takes_fixtures, it.takes_certificates,
                  it.chosen_at_ns, it.likeness.ignores_case, it.likeness.composes_accents);
}

auto side_columns(auto& side) {
  auto& it = side.version;
  return std::tie(side.path, it.kind, it.permissions, it.size, it.digest, it.stamp, side.excluded_root,
                  side.is_owed);
}

PathRules load_rules(Database& database, std::int64_t baseline) {
  PathRules rules;
  auto head =
      database.query(fmt::format("SELECT {} FROM baselines WHERE number = ?", kRuleColumns), baseline);
  head.next();
  head.read(rule_columns(rules));
  auto files = database.query(
      "SELECT folder, text FROM baseline_ignore_files WHERE baseline = ? ORDER BY position", baseline);
  rules.ignore_files = files.list<IgnoreFile>([](auto& it) { return std::tie(it.folder, it.text); });
  return rules;
}

/// `Baseline::applied` and `written`, which are all that changes of a live sandbox's baseline.
std::pair<std::vector<std::string>, std::vector<std::string>> load_followed(Database& database,
                                                                            std::int64_t number) {
  auto applied =
      database.strings("SELECT path FROM merge_bases WHERE baseline = ? AND kind NOT NULL", number);
  auto written = database.strings(
      "WITH RECURSIVE lineage (id) AS (SELECT experiment_id FROM baselines WHERE number = ? "
      "UNION SELECT parent_id FROM experiments JOIN lineage USING (id)) "
      "SELECT DISTINCT path FROM file_writes WHERE kind = 'write' AND experiment_id IN lineage",
      number);
  return {std::move(applied), std::move(written)};
}

Baseline read_baseline(Database& database, std::int64_t number, Caching caching) {
  Baseline baseline{.rules = load_rules(database, number)};
  baseline.entries = load_entries(database, number, caching);
  const auto stamps =
      database.value<std::string>("SELECT stamps FROM baseline_stamps WHERE baseline = ?", number);
  wire::Reader reader(stamps);
  for (auto& entry : baseline.entries) entry.version.stamp = reader.done() ? 0 : reader.read<std::int64_t>();
  baseline.history = database.value<StoredFiles>("SELECT history FROM baselines WHERE number = ?", number);
  std::tie(baseline.applied, baseline.written) = load_followed(database, number);
  return baseline;
}

}  // namespace

std::int64_t baseline_number(Database& database, const std::string& experiment_id) {
  return database.value<std::int64_t>("SELECT max(number) FROM baselines WHERE experiment_id = ?",
                                      experiment_id);
}

void add_baseline(Database& database, const std::string& experiment_id, const Baseline& baseline) {
  std::vector<const BaselineEntry*> sorted;
  sorted.reserve(baseline.entries.size());
  for (const auto& entry : baseline.entries) sorted.push_back(&entry);
  sort_if_needed(sorted, &BaselineEntry::path);
  const auto& rules = baseline.rules;
  database.run(
      fmt::format("INSERT INTO baselines (experiment_id, tree, history, {}) VALUES (...)", kRuleColumns),
      experiment_id, add_tree(database, experiment_id, sorted), baseline.history, rule_columns(rules));
  const auto number = baseline_number(database, experiment_id);
  int position = 0;
  for (const auto& file : rules.ignore_files) {
    database.run("INSERT INTO baseline_ignore_files VALUES (...)", number, position++, file.folder,
                 Blob{file.text});
  }
  std::string stamps;
  for (const auto* entry : sorted) wire::append(stamps, entry->version.stamp);
  database.run("INSERT INTO baseline_stamps VALUES (?, ?)", number, Blob{stamps});
}

void forget_stamps(Database& database, const std::string& experiment_id) {
  database.run("DELETE FROM baseline_stamps WHERE baseline = ?", baseline_number(database, experiment_id));
}

std::optional<Baseline> load_baseline(Database& database, const std::string& experiment_id) {
  return load_baseline(database, baseline_number(database, experiment_id));
}

std::optional<Baseline> load_baseline(Database& database, std::int64_t number) {
  if (number == 0) return std::nullopt;
  return read_baseline(database, number, Caching::on);
}

std::shared_ptr<const Baseline> share_baseline(Database& database, const std::string& experiment_id) {
  const auto number = baseline_number(database, experiment_id);
  if (number == 0) return nullptr;
  const auto key = fmt::format("{} {}", experiment_id, number);
  auto cached = find_cached(key);
  std::shared_ptr<Baseline> baseline;
  if (cached) {
    auto [applied, written] = load_followed(database, number);
    if (applied == cached->applied && written == cached->written) return cached;
    baseline = std::make_shared<Baseline>(*cached);
    baseline->applied = std::move(applied);
    baseline->written = std::move(written);
  } else {
    baseline = std::make_shared<Baseline>(read_baseline(database, number, Caching::off));
  }
  add_to_cache(key, baseline);
  return baseline;
}

std::optional<Baseline> load_baseline_along(Database& database, const std::string& experiment_id,
                                            const std::string& path) {
  const auto number = baseline_number(database, experiment_id);
  if (number == 0) return std::nullopt;
  Baseline baseline{.rules = load_rules(database, number)};
  for (std::string_view step = path; !step.empty(); step = parent_of(step)) {
    if (auto entry = load_entry(database, number, step)) baseline.entries.push_back(std::move(*entry));
  }
  return baseline;
}

std::string load_project_prefix(Database& database, const std::string& experiment_id) {
  return database.value<std::string>("SELECT project_prefix FROM baselines WHERE number = ?",
                                     baseline_number(database, experiment_id));
}

void save_changes(Database& database, const std::string& experiment_id, const ChangeSet& change_set) {
  const auto number = baseline_number(database, experiment_id);
  database.run(
      "UPDATE baselines SET last_edit_ns = ?, excluded_paths = ?, excluded_caches = ? WHERE number = ?",
      change_set.last_edit_ns, change_set.excluded_paths, change_set.excluded_caches, number);
  database.run("DELETE FROM patch_files WHERE baseline = ?", number);
  for (const auto& change : change_set.changes) {
    database.run("INSERT INTO patch_files VALUES (...)", number, change.path, version_columns(change.after),
                 change.after ? change.after->stamp : 0, change.insertions, change.deletions, change.binary);
  }
  database.run("DELETE FROM side_files WHERE baseline = ?", number);
  for (const auto& side : change_set.side_files) {
    database.run("INSERT INTO side_files VALUES (...)", number, side_columns(side));
  }
}

ChangeSet load_changes(Database& database, const std::string& experiment_id) {
  const auto number = baseline_number(database, experiment_id);
  auto head = database.query(
      "SELECT last_edit_ns, excluded_paths, excluded_caches FROM baselines WHERE number = ?", number);
  if (!head.next()) return {};
  ChangeSet change_set;
  head.read(change_set.last_edit_ns, change_set.excluded_paths, change_set.excluded_caches);
  auto rows = database.query(
      "SELECT path, insertions, deletions, is_binary, kind, permissions, size, digest, stamp "
      "FROM patch_files WHERE baseline = ? ORDER BY path",
      number);
  while (rows.next()) {
    auto& change = change_set.changes.emplace_back();
    rows.read(change.path, change.insertions, change.deletions, change.binary);
    if (auto old = load_entry(database, number, change.path); old && old->version.kind != FileKind::folder)
      change.before = std::move(old->version);
    change.after = read_version(rows, &FileVersion::stamp);
  }
  auto sides = database.query(
      "SELECT path, kind, permissions, size, digest, stamp, excluded_root, is_owed FROM side_files "
      "WHERE baseline = ? ORDER BY path",
      number);
  change_set.side_files = sides.list<SideFile>(side_columns<SideFile>);
  return change_set;
}

std::function<bool(const std::string& digest)> load_used_contents(Database& database) {
  const auto hashes = std::make_shared<std::vector<std::size_t>>();
  auto rows = database.query(
      // A base's row counts only while some baseline's tree has no row of its own for that path.
      "SELECT digest FROM tree_files AS files WHERE NOT is_gone AND (tree IN (SELECT tree FROM baselines) OR "
      "EXISTS (SELECT 1 FROM trees WHERE base = files.tree AND number IN (SELECT tree FROM baselines) AND "
      "NOT EXISTS (SELECT 1 FROM tree_files AS own WHERE own.tree = number AND own.path = files.path))) "
      "UNION ALL SELECT digest FROM patch_files UNION ALL SELECT digest FROM "
      "merge_bases UNION ALL SELECT from_digest FROM apply_steps UNION ALL SELECT to_digest FROM "
      "apply_steps UNION ALL SELECT digest FROM side_files UNION ALL SELECT digest FROM "
      "snapshot_merge_bases UNION ALL SELECT json_extract(value, '$.digest') FROM (SELECT history AS files "
      "FROM baselines UNION SELECT commits FROM experiments UNION SELECT files FROM history_caches), "
      "json_each(files)");
  while (rows.next()) hashes->push_back(std::hash<std::string>()(rows.get<std::string>()));
  std::ranges::sort(*hashes);
  return [hashes](const std::string& digest) {
    return std::ranges::binary_search(*hashes, std::hash<std::string>()(digest));
  };
}

}  // namespace sandbox::store

#include "store/tables/trees.hpp"

#include <algorithm>

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "guest/shared/codec.hpp"
#include "store/tables/json_columns.hpp"

namespace sandbox::store {
namespace {

std::optional<FileVersion> read_version(Statement& row) {
  const auto kind = row.get<std::optional<FileKind>>();
  FileVersion version{.kind = kind.value_or(FileKind::other)};
  row.read(version.permissions, version.size, version.digest, version.stamp, version.unlike_host,
           version.git_filter);
  return kind ? std::optional(version) : std::nullopt;
}

PathRules load_rules(Database& database, std::int64_t baseline) {
  auto head = database.query(
      "SELECT project_prefix, request_include, request_exclude, excludes, default_excludes, repositories, "
      "absent_tracked, takes_fixtures, takes_certificates, chosen_at_ns "
      "FROM baselines WHERE number = ?",
      baseline);
  head.next();
  PathRules rules{.project_prefix = head.get<std::string>(),
                  .choice = {strings_from(head.get<std::string>()), strings_from(head.get<std::string>())},
                  .excludes = strings_from(head.get<std::string>()),
                  .default_excludes = strings_from(head.get<std::string>()),
                  .repositories = strings_from(head.get<std::string>()),
                  .absent_tracked = strings_from(head.get<std::string>())};
  head.read(rules.takes_fixtures, rules.takes_certificates, rules.chosen_at_ns);
  auto files = database.query(
      "SELECT folder, text FROM baseline_ignore_files WHERE baseline = ? ORDER BY position", baseline);
  while (files.next()) {
    auto& file = rules.ignore_files.emplace_back();
    files.read(file.folder, file.text);
  }
  return rules;
}

std::string select_entries(const std::string& clause) {
  return "SELECT path, ignored, from_image, kind, permissions, size, digest, 0, unlike_host, git_filter FROM "
         "tree_files "
         "WHERE tree = (SELECT tree FROM baselines WHERE number = ?) " +
         clause;
}

/// Returns its number, whether it is new or not.
std::int64_t add_tree(Database& database, const std::vector<const BaselineEntry*>& sorted) {
  Digest hash(Digest::sha256);
  for (const auto* entry : sorted) {
    const auto& it = entry->version;
    hash.add(wire::encode(entry->path, it.kind, it.permissions, it.size, it.digest, entry->ignored,
                          it.unlike_host, entry->from_image));
    if (!it.git_filter.empty()) hash.add(wire::encode(it.git_filter));
  }
  const auto digest = std::move(hash).hex();
  if (const auto known = database.value<std::int64_t>("SELECT number FROM trees WHERE digest = ?", digest)) {
    return known;
  }
  const auto tree =
      database.value<std::int64_t>("INSERT INTO trees (digest) VALUES (?) RETURNING number", digest);
  for (const auto* entry : sorted) {
    const auto& it = entry->version;
    database.run(
        "INSERT INTO tree_files (tree, path, kind, permissions, size, digest, ignored, unlike_host, "
        "from_image, git_filter) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        tree, entry->path, it.kind, it.permissions, it.size, it.digest, entry->ignored, it.unlike_host,
        entry->from_image, it.git_filter);
  }
  return tree;
}

void read_entries(Statement rows, Baseline& baseline) {
  while (rows.next()) {
    auto& entry = baseline.entries.emplace_back();
    rows.read(entry.path, entry.ignored, entry.from_image);
    entry.version = read_version(rows).value();
  }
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
  std::ranges::sort(sorted, {}, &BaselineEntry::path);
  const auto& rules = baseline.rules;
  database.run(
      "INSERT INTO baselines (experiment_id, tree, project_prefix, request_include, request_exclude, "
      "excludes, default_excludes, repositories, absent_tracked, takes_fixtures, takes_certificates, "
      "chosen_at_ns) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      experiment_id, add_tree(database, sorted), rules.project_prefix, to_column(rules.choice.include),
      to_column(rules.choice.exclude), to_column(rules.excludes), to_column(rules.default_excludes),
      to_column(rules.repositories), to_column(rules.absent_tracked), rules.takes_fixtures,
      rules.takes_certificates, rules.chosen_at_ns);
  const auto number = baseline_number(database, experiment_id);
  int position = 0;
  for (const auto& file : rules.ignore_files) {
    database.run("INSERT INTO baseline_ignore_files VALUES (?, ?, ?, ?)", number, position++, file.folder,
                 Blob{file.text});
  }
  std::string stamps;
  for (const auto* entry : sorted) wire::append(stamps, entry->version.stamp);
  database.run("INSERT INTO baseline_stamps VALUES (?, ?)", number, Blob{stamps});
}

void forget_stamps(Database& database, const std::string& experiment_id) {
  database.run("DELETE FROM baseline_stamps WHERE baseline = ?", baseline_number(database, experiment_id));
}

void forget_unused_trees(Database& database) {
  database.run("DELETE FROM trees WHERE number NOT IN (SELECT tree FROM baselines)");
}

std::optional<Baseline> load_baseline(Database& database, const std::string& experiment_id) {
  return load_baseline(database, baseline_number(database, experiment_id));
}

std::optional<Baseline> load_baseline(Database& database, std::int64_t number) {
  if (number == 0) return std::nullopt;
  Baseline baseline{.rules = load_rules(database, number)};
  read_entries(database.query(select_entries("ORDER BY path"), number), baseline);
  const auto stamps =
      database.value<std::string>("SELECT stamps FROM baseline_stamps WHERE baseline = ?", number);
  wire::Reader reader(stamps);
  for (auto& entry : baseline.entries) entry.version.stamp = reader.done() ? 0 : reader.read<std::int64_t>();
  baseline.applied =
      database.strings("SELECT path FROM merge_bases WHERE baseline = ? AND kind NOT NULL", number);
  baseline.written = database.strings(
      "WITH RECURSIVE lineage (id) AS (SELECT experiment_id FROM baselines WHERE number = ? "
      "UNION SELECT parent_id FROM experiments JOIN lineage USING (id)) "
      "SELECT DISTINCT path FROM file_writes WHERE kind = 'write' AND experiment_id IN lineage",
      number);
  return baseline;
}

std::optional<Baseline> load_baseline_along(Database& database, const std::string& experiment_id,
                                            const std::string& path) {
  const auto number = baseline_number(database, experiment_id);
  if (number == 0) return std::nullopt;
  Baseline baseline{.rules = load_rules(database, number)};
  for (std::string_view step = path; !step.empty(); step = parent_of(step)) {
    read_entries(database.query(select_entries("AND path = ?"), number, step), baseline);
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
      change_set.last_edit_ns, to_column(change_set.excluded_paths), change_set.excluded_caches, number);
  database.run("DELETE FROM patch_files WHERE baseline = ?", number);
  for (const auto& change : change_set.changes) {
    const auto after = change.after.value_or(FileVersion{});
    database.run("INSERT INTO patch_files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", number, change.path,
                 change.after ? std::optional(after.kind) : std::nullopt, after.permissions, after.size,
                 after.digest, after.stamp, change.insertions, change.deletions, change.binary);
  }
  database.run("DELETE FROM side_files WHERE baseline = ?", number);
  for (const auto& [path, it, excluded_root, is_owed] : change_set.side_files) {
    database.run("INSERT INTO side_files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", number, path, it.kind,
                 it.permissions, it.size, it.digest, it.stamp, excluded_root, is_owed);
  }
}

ChangeSet load_changes(Database& database, const std::string& experiment_id) {
  const auto number = baseline_number(database, experiment_id);
  auto head = database.query(
      "SELECT last_edit_ns, excluded_paths, excluded_caches FROM baselines WHERE number = ?", number);
  if (!head.next()) return {};
  ChangeSet change_set{.last_edit_ns = head.get<std::int64_t>(),
                       .excluded_paths = strings_from(head.get<std::string>()),
                       .excluded_caches = head.get<std::int64_t>()};
  auto rows = database.query(
      "SELECT new.path, insertions, deletions, is_binary, old.kind, old.permissions, old.size, old.digest, "
      "0, old.unlike_host, old.git_filter, new.kind, new.permissions, new.size, new.digest, new.stamp, 0, '' "
      "FROM patch_files AS "
      "new LEFT JOIN tree_files AS old ON old.tree = (SELECT tree FROM baselines WHERE number = ?1) AND "
      "old.path = new.path AND old.kind != 'folder' WHERE new.baseline = ?1 ORDER BY new.path",
      number);
  while (rows.next()) {
    auto& change = change_set.changes.emplace_back();
    rows.read(change.path, change.insertions, change.deletions, change.binary);
    change.before = read_version(rows);
    change.after = read_version(rows);
  }
  auto sides = database.query(
      "SELECT path, excluded_root, is_owed, kind, permissions, size, digest, stamp, 0, '' FROM side_files "
      "WHERE baseline = ? ORDER BY path",
      number);
  while (sides.next()) {
    auto& side = change_set.side_files.emplace_back();
    sides.read(side.path, side.excluded_root, side.is_owed);
    side.version = read_version(sides).value();
  }
  return change_set;
}

std::function<bool(const std::string& digest)> load_used_contents(Database& database) {
  const auto hashes = std::make_shared<std::vector<std::size_t>>();
  auto rows = database.query(
      "SELECT digest FROM tree_files UNION ALL SELECT digest FROM patch_files UNION ALL SELECT digest FROM "
      "merge_bases UNION ALL SELECT from_digest FROM apply_steps UNION ALL SELECT to_digest FROM "
      "apply_steps UNION ALL SELECT digest FROM side_files UNION ALL SELECT digest FROM "
      "snapshot_merge_bases");
  while (rows.next()) hashes->push_back(std::hash<std::string>()(rows.get<std::string>()));
  std::ranges::sort(*hashes);
  return [hashes](const std::string& digest) {
    return std::ranges::binary_search(*hashes, std::hash<std::string>()(digest));
  };
}

}  // namespace sandbox::store

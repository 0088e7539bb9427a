#pragma once

#include "core/model/files.hpp"
#include "store/database.hpp"

// Baselines and patches. The contents that they name are in the state directory.
namespace sandbox::store {

/// As the columns `kind, permissions, size, digest`. What is absent has no kind.
inline auto version_columns(const std::optional<FileVersion>& version) {
  const auto it = version.value_or(FileVersion{});
  return std::tuple(version ? std::optional(it.kind) : std::nullopt, it.permissions, it.size, it.digest);
}

/// From those columns, and then one for each of the members `more`.
template <class... Members>
std::optional<FileVersion> read_version(Statement& row, Members... more) {
  std::optional<FileKind> kind;
  FileVersion version;
  row.read(kind, version.permissions, version.size, version.digest, version.*more...);
  version.kind = kind.value_or(FileKind::other);
  return kind ? std::optional(version) : std::nullopt;
}

/// Of the newest; 0, which no row has, if there is none.
std::int64_t baseline_number(Database& database, const std::string& experiment_id);

void add_baseline(Database& database, const std::string& experiment_id, const Baseline& baseline);

/// They mean nothing without the sandbox, and are the only part that grows with each use of one project.
void forget_stamps(Database& database, const std::string& experiment_id);

/// Nothing for a bind mount, or a creation that did not get that far.
std::optional<Baseline> load_baseline(Database& database, const std::string& experiment_id);
std::optional<Baseline> load_baseline(Database& database, std::int64_t number);
/// The same for a live sandbox, with no copy if it was just used. Null in place of nothing.
std::shared_ptr<const Baseline> share_baseline(Database& database, const std::string& experiment_id);
/// With only the entries for `path` and the folders above it, so that its cost does not grow with the
/// project.
std::optional<Baseline> load_baseline_along(Database& database, const std::string& experiment_id,
                                            const std::string& path);
std::string load_project_prefix(Database& database, const std::string& experiment_id);

void save_changes(Database& database, const std::string& experiment_id, const ChangeSet& change_set);

/// As last saved.
ChangeSet load_changes(Database& database, const std::string& experiment_id);

/// Tells whether a row names a content. In eight bytes each, so it may say so of a rare one that none names.
std::function<bool(const std::string& digest)> load_used_contents(Database& database);

}  // namespace sandbox::store

#pragma once

#include "core/backend/backend.hpp"
#include "core/model/snapshot.hpp"
#include "store/database.hpp"

namespace sandbox::store {

/// Notes how far its source has come. Throws CAPACITY_EXCEEDED if `most` are kept, and it replaces none.
void add_snapshot(Database& database, const Snapshot& snapshot, std::int64_t most);
/// Its image is made, so it replaces any other of its name and project. `untouched` has a byte for each entry
/// of the baseline.
void complete_snapshot(Database& database, const std::string& id, SavedSnapshot saved,
                       const std::string& untouched);
/// It has no image, since its forks were given their files. They stand on that of `image_snapshot`.
void mark_imageless(Database& database, const std::string& id,
                    const std::optional<std::string>& image_snapshot);
/// The snapshot whose image an experiment's sandbox stands on. Nothing for its base image.
std::optional<std::string> image_snapshot_of(Database& database, const std::string& experiment_id);
/// What a fork was given on top of its image.
std::int64_t count_inherited_bytes(Database& database, const std::string& experiment_id);
void fail_snapshot(Database& database, const std::string& id, const std::string& error);

/// Has a stored experiment's history begin with its snapshot's, which counts as used.
void link_to_snapshot(Database& database, const Experiment& experiment);

/// These two throw SNAPSHOT_NOT_FOUND.
Snapshot load_snapshot(Database& database, const std::string& id);
/// One that is not retired, by id or name. A name is looked for in that project, or with none, in all.
Snapshot find_snapshot(Database& database, const std::string& id_or_name,
                       const std::optional<std::string>& project_path);
bool has_snapshot(Database& database, const std::string& id);

/// Those that are not retired and are no environment, newest first.
std::vector<Snapshot> list_snapshots(Database& database);
std::string version_of_snapshots(Database& database);

/// An entry has a stamp, which is of no sandbox, only if the image is known to have it unchanged.
std::optional<Baseline> load_snapshot_baseline(Database& database, const std::string& id);

/// Those that were saved, are not retired, and from which nothing has started since `time`.
std::vector<std::string> snapshots_unused_since(Database& database, Timestamp time);
void retire_snapshot(Database& database, const std::string& id);
/// Whether a sandbox stands on it, or is about to.
bool is_snapshot_in_use(Database& database, const std::string& id);
/// Those that are retired or unsaved, and not in use. One that is being saved is among them, but is locked.
std::vector<std::string> spent_snapshots(Database& database);
/// Returns whether it was still one of those.
bool forget_if_spent(Database& database, const std::string& id);

}  // namespace sandbox::store

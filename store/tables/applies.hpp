#pragma once

#include "core/model/apply_record.hpp"
#include "store/database.hpp"

// The journal of writes to the host. Whoever changes it holds the lock for merging.
namespace sandbox::store {

void add_apply(Database& database, const ApplyRecord& record);
void set_apply_state(Database& database, const std::string& id, ApplyState state);
/// From `switching` to `clearing`: from now on it counts.
void commit_apply(Database& database, const ApplyRecord& record);
/// Its old files are gone. An undo leaves no record.
void close_apply(Database& database, const ApplyRecord& record);
void forget_apply(Database& database, const std::string& id);

/// The one that an undo would revert.
std::optional<ApplyRecord> find_last_apply(Database& database, const std::string& experiment_id);
bool has_unsettled_applies(Database& database);
std::vector<ApplyRecord> load_unsettled_applies(Database& database);

/// Whether the sandbox's last version of any path is not the one that the host was last known to have.
bool has_unapplied_changes(Database& database, const std::string& id);

MergeBases load_merge_bases(Database& database, std::int64_t baseline);
/// Gives an experiment's current baseline those of another one.
void copy_merge_bases(Database& database, std::int64_t baseline, const std::string& experiment_id);

/// The source may apply more later, which its copies do not have.
void save_snapshot_merge_bases(Database& database, const std::string& snapshot_id,
                               const std::string& source_id);
void inherit_merge_bases(Database& database, const std::string& snapshot_id,
                         const std::string& experiment_id);

}  // namespace sandbox::store

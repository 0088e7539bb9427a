#pragma once

#include "core/apply_record.hpp"
#include "core/replay.hpp"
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

MergeBases load_merge_bases(Database& database, std::int64_t baseline);
/// Gives an experiment's current baseline those of another one.
void copy_merge_bases(Database& database, std::int64_t baseline, const std::string& experiment_id);
void move_merge_bases(Database& database, const ApplyRecord& record);

/// Makes `baseline` the experiment's, and the base of all its merges. Keeps the old one for a replay.
void record_sync(Database& database, StepKind kind, const Baseline& baseline, const ChangeSet& changes,
                 const SyncOutcome& outcome);

}  // namespace sandbox::store

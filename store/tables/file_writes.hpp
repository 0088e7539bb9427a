#pragma once

#include "core/model/merge.hpp"
#include "core/model/replay.hpp"
#include "store/database.hpp"

// What changed an experiment's files, other than a command.
namespace sandbox::store {

/// Keeps a write in its place among the jobs, so that the experiment can be replayed.
void add_file_write(Database& database, const std::string& experiment_id, const std::string& path,
                    std::string_view content, Timestamp began_at);
void add_file_edit(Database& database, const std::string& experiment_id, const std::string& path,
                   std::string_view old_text, std::string_view new_text, bool replace_all,
                   Timestamp began_at);

/// Makes `baseline` the experiment's, and the base of all its merges. Keeps the old one for a replay.
void record_sync(Database& database, StepKind kind, const Baseline& baseline, const ChangeSet& changes,
                 const SyncOutcome& outcome);

}  // namespace sandbox::store

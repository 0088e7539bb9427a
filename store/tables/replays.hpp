#pragma once

#include "core/model/files.hpp"
#include "core/model/replay.hpp"
#include "store/database.hpp"

// An experiment's history, which begins with that of the one that it was forked from, and its replays.
namespace sandbox::store {

/// Gives a stored replay its steps: the original's history as it stands now.
void add_replay_steps(Database& database, const Experiment& replay);
void update_replay_step(Database& database, const std::string& experiment_id, const ReplayStep& step);

std::vector<ReplayStep> load_replay_steps(Database& database, const std::string& experiment_id);
/// Nothing unless it is one.
std::optional<Replay> load_replay(Database& database, const Experiment& experiment);

/// The experiment and those that it comes from, oldest first.
std::vector<Experiment> load_lineage(Database& database, const std::string& experiment_id);
/// What the oldest of those started with.
std::optional<Baseline> load_first_baseline(Database& database, const std::string& experiment_id);

/// With its input.
Job load_original_job(Database& database, const ReplayStep& step);

struct OriginalWrite {
  Timestamp at;
  std::string path;
  /// For an edit, the new text; for a sync or a reset, the paths that it deleted, with NUL between them.
  std::string content;
  std::string old_text;
  bool replace_all = false;
  std::int64_t from_baseline = 0;
  std::int64_t to_baseline = 0;
};

OriginalWrite load_original_write(Database& database, const ReplayStep& step);

}  // namespace sandbox::store

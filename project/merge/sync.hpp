#pragma once

#include "core/model/apply_record.hpp"
#include "project/changes/import.hpp"
#include "project/merge/merge_plan.hpp"

namespace sandbox::project {

struct SyncWish {
  const Experiment& experiment;
  const Baseline& baseline;
  /// Where they have a path, its merge starts from them and not from the baseline.
  MergeBases bases;
  /// `sync` or `reset`.
  MergeKind kind = MergeKind::sync;
  bool dry_run = false;
};

struct Synced {
  SyncOutcome outcome;
  /// These two only if the sandbox was brought up to date.
  std::optional<Baseline> baseline;
  ChangeSet changes;
  /// The files whose changes in the sandbox a reset has dropped.
  std::vector<std::string> overruled;
};

/// The host's tree as it is now.
Import read_for_sync(const SyncWish& wish, Contents& contents, const Settings& settings);

/// Merges into the sandbox what the host has changed. If it is cut short, the files that arrived count as
/// changes until the next sync.
Synced sync_project(const SyncWish& wish, Import now, Guest& guest, Contents& contents,
                    const Settings& settings);

/// The same without the host, from the baseline that an earlier one led to and the paths that it deleted.
Synced repeat_sync(const SyncWish& wish, Baseline target, const std::set<std::string_view>& deleted,
                   Guest& guest, Contents& contents, const Settings& settings);

/// A noun phrase, for at least one.
std::string describe_conflicts(const std::vector<Conflict>& conflicts);

}  // namespace sandbox::project

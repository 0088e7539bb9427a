#pragma once

#include "core/apply_record.hpp"
#include "core/guest.hpp"
#include "core/settings.hpp"

namespace sandbox::workspace {

struct Synced {
  SyncOutcome outcome;
  /// These two only if the sandbox was brought up to date.
  std::optional<Baseline> baseline;
  ChangeSet changes;
};

/// Merges into the sandbox what the host has changed since `baseline`, or since `bases` where they have a
/// path. If it is cut short, the files that arrived count as changes until the next sync.
Synced sync_project(const Experiment& experiment, const Baseline& baseline, const MergeBases& bases,
                    bool dry_run, Guest& guest, Contents& contents, const Settings& settings);

}  // namespace sandbox::workspace

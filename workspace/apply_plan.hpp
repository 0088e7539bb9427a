#pragma once

#include "core/apply_record.hpp"
#include "core/contents.hpp"
#include "core/settings.hpp"

// What an apply or an undo would do to the host as it is now. Nothing here writes to the host.
namespace sandbox::workspace {

struct ApplyPlan {
  /// CONFLICT or NEEDS_APPROVAL.
  ApplyOutcome outcome;
  ApplyRecord record;
};

/// The sandbox's changes that the host has not had yet, each from its merge base.
std::vector<Change> unapplied_changes(const ChangeSet& change_set, const Baseline& baseline,
                                      const MergeBases& bases);

ApplyPlan plan_apply(const Experiment& experiment, std::vector<Change> changes, Contents& contents,
                     const Settings& settings);

ApplyPlan plan_undo(const ApplyRecord& applied, Contents& contents, const Settings& settings);

}  // namespace sandbox::workspace

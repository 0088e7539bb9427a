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

/// Keeps those that the globs cover, or with no globs, all. Warns of a glob that covers none, and of new
/// files that would be covered if they were not `excluded`.
void choose_changes(std::vector<Change>& changes, const std::vector<std::string>& globs,
                    std::vector<std::string> excluded, std::vector<std::string>& warnings);

ApplyPlan plan_apply(const Experiment& experiment, std::vector<Change> changes, Contents& contents,
                     const Settings& settings);

ApplyPlan plan_undo(const ApplyRecord& applied, Contents& contents, const Settings& settings);

}  // namespace sandbox::workspace

#pragma once

#include "project/changes/import.hpp"
#include "project/merge/sync.hpp"

namespace sandbox::project {

/// Throws POLICY_VIOLATION if today's settings would keep one of its files out of a sandbox.
void check_still_allowed(const Experiment& experiment, const Baseline& baseline, const Contents& contents,
                         const Settings& settings);

struct Inherited {
  Import import;
  /// How the project's tree as it is now came in after that.
  std::optional<Synced> reset;
};

/// Readies the workspace of an experiment that comes from another, with that one's `baseline`. One from a
/// snapshot has the files already; a replay gets them from `contents`.
Inherited inherit_files(const Experiment& experiment, Baseline baseline, bool takes_current_tree,
                        Guest& guest, Contents& contents, const Settings& settings);

}  // namespace sandbox::project

#pragma once

#include "actors/flows/host_writes.hpp"
#include "actors/flows/visits.hpp"

// Applying to a branch of the host's repository, and undoing that.
namespace sandbox::actors {

Task<ApplyOutcome> apply_to_branch(Actor& self, const Visit& visit, const ApplyChanges& request);

/// Those that have happened, and that nobody has taken back. Needs the lock for merging.
Task<std::vector<BranchMove>> standing_moves(Actor& self, const Experiment& experiment);

Task<ApplyOutcome> undo_move(Actor& self, const MergeLock& lock, const Experiment& experiment,
                             const BranchMove& move, const UndoApply& request);

}  // namespace sandbox::actors

#pragma once

#include "actors/framework/actor.hpp"

// Taking snapshots, for their own sake or for forks, and letting them go.
namespace sandbox::actors {

/// Throws EXPERIMENT_BUSY if a job is unfinished, whose files a copy would have in part.
void check_at_rest(const Experiment& source);

/// These two are the whole of a task, which holds the source's turn until it ends.
void perform(Actor& self, const Experiment& source, const TakeSnapshot& request,
             const Reply<Snapshot>& reply);
void perform(Actor& self, const Experiment& source, const Fork& request,
             const Reply<std::vector<Created>>& reply);

/// Answers once it is saved, by whichever server, and fails if it never will be.
Pending<Snapshot> await_snapshot(Actor& self, const std::string& id);

/// Removes those that nothing can start from, and that no sandbox stands on. Gives the failures.
Pending<std::vector<std::string>> release_snapshots(Actor& self);

}  // namespace sandbox::actors

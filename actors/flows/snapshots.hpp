#pragma once

#include "actors/framework/actor.hpp"

// Taking snapshots, for their own sake or for forks, and letting them go.
namespace sandbox::actors {

/// Throws EXPERIMENT_BUSY if a job is unfinished, whose files a copy would have in part.
void check_copyable(const Experiment& source, Backend& backend);

// These two need the source's turn. They answer `reply` at its deadline too, with what they have made.
Task<> take_snapshot(Actor& self, const Experiment& source, const TakeSnapshot& request,
                     const Reply<Snapshot>& reply);
Task<> make_forks(Actor& self, const Experiment& source, const Fork& request,
                  const Reply<std::vector<Created>>& reply);

/// As `store::complete_snapshot` takes it.
Task<std::string> find_untouched_files(Actor& self, const Experiment& source);

/// For one that does not count against the limit on snapshots. `also` runs once its row is there.
Task<Snapshot> store_and_save(Actor& self, const Snapshot& snapshot, std::function<void(Database&)> also);

/// Gives it once it is saved, by whichever server, and fails if it never will be.
Task<Snapshot> await_snapshot(Actor& self, const std::string& id, const std::stop_token& cancellation);

/// Removes those that nothing can start from, and that no sandbox stands on. Gives the failures.
Task<Strings> release_snapshots(Actor& self);

}  // namespace sandbox::actors

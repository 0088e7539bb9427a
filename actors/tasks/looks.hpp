#pragma once

#include "actors/tasks/sandbox_tasks.hpp"
#include "workspace/changes.hpp"

// A look finds a workspace's changes, and saves them. `self` must be a task, since it keeps a lease on the
// stored contents for the rest of its life.
namespace sandbox::actors {

struct Examined {
  ChangeSet changes;
  /// Set if the container is gone.
  std::optional<Loss> loss;
};

/// The changes as they are now. If the container is gone, they are recovered from what its guest kept, as far
/// as that goes. After that, and after a destroy, they are as they were saved.
Pending<Examined> examine_workspace(Actor& self, const Visit& visit, const workspace::Look& look);

/// The same, for those who need only the changes.
Pending<ChangeSet> current_changes(Actor& self, const Visit& visit, const workspace::Look& look);

/// Saves all changes in a task of its own. A stopped sandbox stays so, and what its guest kept is saved.
Pending<Done> save_work(Actor& parent, const Experiment& experiment);

/// For a new sandbox in which nothing has run: from now on its guest keeps what no server has saved.
Pending<Done> start_keeping_work(Actor& parent, const Experiment& experiment);

}  // namespace sandbox::actors

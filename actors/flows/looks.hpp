#pragma once

#include "actors/flows/stored_contents.hpp"
#include "actors/flows/visits.hpp"

// A look finds a workspace's changes, and saves them.
namespace sandbox::actors {

struct Examined {
  ChangeSet changes;
  /// Set if the container is gone.
  std::optional<Loss> loss;
  ContentsLease lease;
  /// What the changes are measured against. Null if there is no workspace left.
  std::shared_ptr<const Baseline> baseline;
  /// Files that have been written, and are as the baseline has them.
  Strings rewritten;
};

/// The changes as they are now. If the container is gone, they are recovered from what its guest kept, as far
/// as that goes. After that, and after a destroy, they are as they were saved.
Task<Examined> examine_workspace(Actor& self, const Visit& visit, const project::Look& look);

/// Saves all changes. A stopped sandbox stays so, and what its guest kept is saved.
Task<> save_work(Actor& self, const Experiment& experiment);

/// For a new sandbox in which nothing has run: from now on its guest keeps what no server has saved.
Task<> start_keeping_work(Actor& self, const Experiment& experiment);

}  // namespace sandbox::actors

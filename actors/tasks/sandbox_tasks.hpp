#pragma once

#include "actors/framework/actor.hpp"
#include "workspace/changes.hpp"
#include "workspace/sync.hpp"

// The work that an experiment hands to short-lived children, each within one turn.
namespace sandbox::actors {

struct Visit {
  Experiment experiment;
  /// Whether it has the experiment's lock. Without that, a look is saved only if no later one has been.
  bool may_store = false;
  IfStopped if_stopped = IfStopped::start;
};

// In file_tasks.cpp.
void perform(Actor& self, const Visit& visit, const ReadFile& request,
             const Reply<workspace::FileView>& reply);
void perform(Actor& self, const Visit& visit, const WriteFile& request, const Reply<Written>& reply);
void perform(Actor& self, const Visit& visit, const EditFile& request, const Reply<Edited>& reply);
void perform(Actor& self, const Visit& visit, const CollectArtifacts& request, const Reply<Collected>& reply);

// In merge_tasks.cpp.
void perform(Actor& self, const Visit& visit, const SyncProject& request, const Reply<SyncOutcome>& reply);
void perform(Actor& self, const Visit& visit, const ApplyChanges& request, const Reply<ApplyOutcome>& reply);
/// Stores nothing unless the sandbox was brought up to date.
Pending<SyncOutcome> record_sync(Actor& self, StepKind kind, workspace::Synced synced);

// In change_tasks.cpp.
void perform(Actor& self, const Visit& visit, const InspectChanges& request,
             const Reply<workspace::ChangeView>& reply);
void perform(Actor& self, const Visit& visit, const ReadPatch& request, const Reply<std::string>& reply);
void perform(Actor& self, const Visit& visit, const GetReport& request, const Reply<Report>& reply);
void perform(Actor& self, const Visit& visit, const ReadChanges& request, const Reply<FullChanges>& reply);

/// It settles for what was saved or kept only if the sandbox is known to be gone.
Pending<FullChanges> full_changes(Actor& self, const Visit& visit,
                                  const workspace::Look& look = workspace::Keep::everything);

/// The last look of all, with the warnings that a patch has. Needs the lock.
Pending<FullChanges> final_changes(Actor& self, const Experiment& experiment);

std::string stale_changes_warning(const Error& cause);

}  // namespace sandbox::actors

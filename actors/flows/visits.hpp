#pragma once

#include "actors/framework/actor.hpp"
#include "project/changes/changes.hpp"
#include "project/merge/sync.hpp"

// A visit is work on a sandbox's files. It runs in a child of the experiment's actor, within one turn.
namespace sandbox::actors {

struct Visit {
  Experiment experiment;
  /// Whether it has the experiment's lock. Without that, a look is saved only if no later one has been.
  bool may_store = false;
  IfStopped if_stopped = IfStopped::start;
  Caller caller;
};

// In files.cpp.
Task<project::FileView> perform(Actor& self, const Visit& visit, const ReadFile& request);
Task<Written> perform(Actor& self, const Visit& visit, const WriteFile& request);
Task<Edited> perform(Actor& self, const Visit& visit, const EditFile& request);
Task<Collected> perform(Actor& self, const Visit& visit, const CollectArtifacts& request);

// In applying.cpp.
Task<SyncOutcome> perform(Actor& self, const Visit& visit, const SyncProject& request);
Task<ApplyOutcome> perform(Actor& self, const Visit& visit, const ApplyChanges& request);
/// Needs `synced` to have a baseline.
Pending<SyncOutcome> record_sync(Actor& self, StepKind kind, project::Synced synced);

// In branches.cpp.
Task<std::string> perform(Actor& self, const Visit& visit, const ReadCommits& request);

// In networks.cpp.
Task<NetworkSet> perform(Actor& self, const Visit& visit, const SetNetwork& request);

// In changes.cpp.
Task<project::ChangeView> perform(Actor& self, const Visit& visit, const InspectChanges& request);
Task<std::string> perform(Actor& self, const Visit& visit, const ReadPatch& request);
Task<Report> perform(Actor& self, const Visit& visit, const GetReport& request);
Task<FullChanges> perform(Actor& self, const Visit& visit, const ReadChanges& request);

/// It settles for what was saved or kept only if the sandbox is known to be gone.
Task<FullChanges> full_changes(Actor& self, const Visit& visit, const project::Look& look);

/// The same, with the warnings and the prefix that a patch has.
Task<FullChanges> patch_changes(Actor& self, const Visit& visit, project::Keep keep);

std::string stale_changes_warning(const Error& cause);

}  // namespace sandbox::actors

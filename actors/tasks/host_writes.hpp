// Writes to a project happen one at a time, in all processes together, and each is in the store before the
// host is touched. Whoever takes the lock next settles what a dead process left.
#pragma once

#include "actors/framework/actor.hpp"
#include "core/apply_record.hpp"

namespace sandbox::actors {

/// The lock for merging, and a lease on the stored contents.
using MergeLock = std::shared_ptr<void>;

/// Has `self` hold it for as long as it lives. Fails if an unfinished write to this project cannot be
/// settled.
Pending<MergeLock> lock_for_merging(Actor& self, const std::string& project_path);

/// Waits for a write that is under way, and settles those that were abandoned. Yields what a person should
/// know of those. It takes no lock if there are none.
Pending<std::vector<std::string>> settle_applies(Actor& parent);

struct HostWrite {
  /// If set, the host is as it was.
  std::optional<Conflict> conflict;
  std::vector<std::string> warnings;
};

/// All or nothing.
Pending<HostWrite> write_to_host(Actor& self, const MergeLock& lock, ApplyRecord record);

/// Throws unless the experiment has a copy of a project. `verb` is what was asked for.
void require_copied_project(const Experiment& experiment, std::string_view verb);

}  // namespace sandbox::actors

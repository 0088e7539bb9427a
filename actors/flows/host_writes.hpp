// Writes to a project happen one at a time, in all processes together, and each is in the store before the
// host is touched. Whoever takes the lock next settles what a dead process left.
#pragma once

#include "actors/framework/actor.hpp"
#include "core/model/apply_record.hpp"

namespace sandbox::actors {

/// A worker that writes shares it, in case its actor dies first.
struct MergeLock {
  std::shared_ptr<Descriptor> lock;
  /// On the stored contents.
  std::shared_ptr<Descriptor> lease;
};

/// Fails if an unfinished write to this project cannot be settled.
Task<MergeLock> lock_for_merging(Actor& self, const std::string& project_path);

/// Waits for a write that is under way, and settles those that were abandoned. Yields what a person should
/// know of those. It takes no lock if there are none.
Task<Strings> settle_applies(Actor& self);

struct HostWrite {
  /// If set, the host is as it was.
  std::optional<Conflict> conflict;
  Strings warnings;
};

/// All or nothing.
Task<HostWrite> write_to_host(Actor& self, const MergeLock& lock, ApplyRecord planned);

}  // namespace sandbox::actors

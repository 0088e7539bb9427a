// Content is stored before a row names it, and read after the row is gone. Whoever does either holds a lease,
// and unused content is removed only while nobody in any process does.
#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

using ContentsLease = std::shared_ptr<Descriptor>;

Pending<ContentsLease> lease_contents(Actor& self);

/// Gives the bytes that it freed. Does nothing while a lease is held.
Task<std::int64_t> remove_unused_contents(Actor& self);

/// Has what was committed so far survive a power cut.
Pending<Done> flush_store(Actor& self);

}  // namespace sandbox::actors

#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Starts a sandbox for runs under today's settings, and removes it again. It has no record and takes no
/// slot. Fails as a real creation would.
Pending<Done> try_run_settings(Actor& self);

}  // namespace sandbox::actors

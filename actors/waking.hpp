#pragma once

#include "actors/actor.hpp"

namespace sandbox::actors {

/// What every call does before it works in a sandbox: counts as a use, and starts the sandbox if it has
/// stopped, which takes a free slot. Yields the notice of such a start, and stores it for the next job too.
Pending<std::optional<std::string>> wake_sandbox(Actor& self, const Experiment& experiment);

std::string restart_notice(const Experiment& experiment, const std::string& cause);

}  // namespace sandbox::actors

#pragma once

#include "docker/engine.hpp"

namespace sandbox::docker {

/// Puts `program` at `kGuestPath` in the experiment's container, which is not running.
void deliver_guest(Engine& engine, const Experiment& experiment, const std::string& instance,
                   std::string_view program);

}  // namespace sandbox::docker

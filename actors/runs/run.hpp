#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Starts the actor that carries one run out, as a child of the run manager: it waits for the sandbox and the
/// lock, has the experiment run each command as a job, and extracts the artifacts.
RunAddress spawn_run(Actor& manager, RunPlan plan);

}  // namespace sandbox::actors

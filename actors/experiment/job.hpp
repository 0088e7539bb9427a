#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Starts the actor that owns one stored job: its deadline, its output and those who wait for it.
/// It runs the command at most once, after `StartJob`, and sends its parent `JobEnded` exactly once.
JobAddress spawn_job(Actor& parent, Experiment experiment, Job job, JobTap tap = {});

}  // namespace sandbox::actors

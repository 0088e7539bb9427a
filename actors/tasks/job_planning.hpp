// What must be found out in a sandbox before a job is submitted.
#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Fails unless the sandbox has the job's folder and user, so that a slip is not recorded as a failed job.
Pending<Done> check_runnable(Actor& parent, const Experiment& experiment, const Job& job);

/// Finds the test command if none was given, and yields the job to submit.
Pending<Job> plan_tests(Actor& parent, const Experiment& experiment, const RunTests& request);

}  // namespace sandbox::actors

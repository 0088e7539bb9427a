// What must be found out in a sandbox before a job is submitted.
#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Fails unless the sandbox has the job's folder and user, so that a slip is not recorded as a failed job.
Task<> check_runnable(Actor& self, const Experiment& experiment, const Job& job);

/// Finds the test command if none was given, and yields the job to submit.
Task<Job> plan_tests(Actor& self, const Experiment& experiment, const RunTests& request);

}  // namespace sandbox::actors

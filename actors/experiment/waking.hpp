#pragma once

#include "actors/experiment/job_queue.hpp"

namespace sandbox::actors {

using Notice = std::optional<std::string>;

/// What every call does before it works in a sandbox: counts as a use, and starts the sandbox if it has
/// stopped, which takes a free slot, and its lasting jobs. Yields the notice of such a start.
Task<Notice> enter_sandbox(Actor& self, const Experiment& experiment, JobQueue& jobs);

std::string restart_notice(const Experiment& experiment, const std::string& cause, const Settings& settings);

}  // namespace sandbox::actors

#pragma once

#include "core/model/job.hpp"

namespace sandbox {

/// What the shell is given for a job's command. In a test or set-up command, a failure before a pipe counts.
std::string script_for(const Job& job);

}  // namespace sandbox

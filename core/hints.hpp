#pragma once

#include <optional>
#include <string>

#include "core/job.hpp"

namespace sandbox {

/// The likely cause of a failed job, where it lies with the sandbox and not with the project.
std::optional<std::string> hint_for(const Job& job, const Experiment& experiment);

}  // namespace sandbox

#pragma once

#include <optional>
#include <string>

#include "core/model/job.hpp"
#include "core/model/network.hpp"

namespace sandbox {

/// The likely cause of a failed job, where it lies with the sandbox, or what its result leaves unsaid.
/// `unreached` are the hosts that the proxy did not let it reach, which are named even after a success.
std::optional<std::string> hint_for(const Job& job, const Experiment& experiment,
                                    const std::vector<HostRecord>& unreached = {});

}  // namespace sandbox

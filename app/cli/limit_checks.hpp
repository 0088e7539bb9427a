#pragma once

#include "app/cli/client.hpp"

namespace sandbox::app::cli {

struct Finding {
  enum class Status { passed, failed, not_checked };
  Status status = Status::passed;
  /// What was seen, or why nothing was.
  std::string detail;
  /// Of a failure, unless `detail` has it.
  std::string fix;
};
constexpr auto names_of(Finding::Status /*tag*/) { return std::array{"passed", "failed", "not_checked"}; }

using FindingSink = std::function<void(const std::string& name, const Finding&)>;

/// So small that passing them costs the machine nothing.
Limits limits_to_try(const Settings& settings);

/// Has the guest's probes try each limit of the sandbox. Throws if the first cannot be run at all.
/// The network is left out if it was not to be cut.
void check_limits(Client& client, const Experiment& experiment, const FindingSink& found);

/// In the order of their findings.
std::vector<std::string> limit_check_names();

}  // namespace sandbox::app::cli

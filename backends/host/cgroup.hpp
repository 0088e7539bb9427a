#pragma once

#include "backends/host/strings.hpp"
#include "core/model/experiment.hpp"

namespace sandbox::host {

struct Cgroup {
  /// Empty if the system delegates none to this user.
  std::string path;
  bool limits_cpu = false;
};

/// Makes one with these limits, in the nearest cgroup above the server's own that the user may divide.
Cgroup make_cgroup(const std::string& experiment_id, const Limits& limits);

/// Sentences about what is enforced less well than in a container.
Strings weaker_limits(const Cgroup& cgroup);

}  // namespace sandbox::host

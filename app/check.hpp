#pragma once

#include "app/settings/configuration.hpp"

namespace sandbox::app {

/// `--check`: writes its report to `output`, and returns the exit code. It creates and removes no sandbox.
int run_check(const Configuration& configuration, int output);

}  // namespace sandbox::app

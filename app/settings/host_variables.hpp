#pragma once

#include "app/settings/variables.hpp"
#include "core/model/settings.hpp"

namespace sandbox::app {

/// Decides whether the server makes sandboxes with no daemon, and whether it makes only those. It comes after
/// all other settings. `is_reachable` says that the server listens beyond the loopback.
void read_host_backend(Variables& variables, bool is_reachable, Settings& settings);

}  // namespace sandbox::app

#pragma once

#include "app/settings/variables.hpp"

namespace sandbox::app {

/// Fills `settings.runs`, but for its folder, once the general settings have been read. It starts from those,
/// or from the profile's defaults, and `shared` reads the variables of its own.
void read_runs(Variables& variables, Variables& shared, Settings& settings);

}  // namespace sandbox::app

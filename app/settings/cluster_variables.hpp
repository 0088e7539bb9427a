#pragma once

#include "app/settings/variables.hpp"

namespace sandbox::app {

void read_cluster(Variables& variables, Variables& shared, Settings& settings);

/// Changes or refuses the settings that a pod cannot follow.
void fit_to_cluster(Variables& variables, Variables& shared, Settings& settings);

}  // namespace sandbox::app

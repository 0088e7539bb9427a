#pragma once

#include "app/variables.hpp"

namespace sandbox::app {

/// Chooses the backend, and fits the other settings to it, so those must have been read. `shared` is for the
/// variables that mcp-sandboxd has too.
void read_backend(Variables& variables, Variables& shared, Settings& settings);

}  // namespace sandbox::app

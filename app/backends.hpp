#pragma once

#include "app/settings/variables.hpp"
#include "core/backend/backend.hpp"
#include "net/transport/io_thread.hpp"

namespace sandbox::app {

/// Chooses the backend, and fits the other settings to it, so those must have been read. `shared` is for the
/// variables that mcp-sandboxd has too.
void read_backend(Variables& variables, Variables& shared, Settings& settings);

/// Touches no engine. The backend labels what it makes with `instance`.
std::unique_ptr<Backend> make_backend(const Settings& settings, const std::string& instance,
                                      net::IoThread& io);

/// Where the engine is, if that is known without reaching it.
std::optional<std::string> expected_host(const Settings& settings);

}  // namespace sandbox::app

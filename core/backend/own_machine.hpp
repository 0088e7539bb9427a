#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "core/model/settings.hpp"

// What the user has set up for other programs on the server's machine.
namespace sandbox {

/// Names a file and what is wrong with it, and never quotes it: it may hold passwords.
struct ConfigError : std::runtime_error {
  ConfigError(const std::string& path, const std::string& fault)
      : std::runtime_error(path + " cannot be used (" + fault + ")") {}
};

/// One of the server's own variables, without the space around it; empty if it is unset.
std::string variable(const Settings& settings, const std::string& name);

/// Nothing if there is no such file. Never waits for a writer. Throws `ConfigError`.
std::optional<std::string> read_config_file(const std::string& path);

}  // namespace sandbox

#pragma once

#include <set>

#include "core/log.hpp"
#include "core/settings.hpp"

namespace sandbox::app {

struct Configuration {
  Settings settings;
  log::Level log_level = log::Level::info;
  log::Format log_format = log::Format::json;
  std::vector<std::string> unknown_variables;
  std::set<std::string> known_variables;
};

Environment process_environment();
std::string find_home(const Environment& environment);

/// Paths come out absolute and free of links. Throws INVALID_ARGUMENT at the first value that does not fit.
Configuration read_configuration(Environment environment);

}  // namespace sandbox::app

#pragma once

#include "app/command_line.hpp"
#include "app/settings/variables.hpp"
#include "protocol/http/options.hpp"

namespace sandbox::app {

struct Configuration {
  Settings settings;
  Transport transport = Transport::stdio;
  protocol::http::Options http;
  log::Level log_level = log::Level::info;
  log::Format log_format = log::Format::json;
  std::vector<std::string> unknown_variables;
  VariableNotes notes;
};

Environment process_environment();
std::string find_home(const Environment& environment);

/// Flags win over variables, and those over the profile's defaults. Paths come out absolute and free of
/// links. Throws INVALID_ARGUMENT at the first value that does not fit.
Configuration read_configuration(const Environment& environment, const Options& flags = {});

}  // namespace sandbox::app

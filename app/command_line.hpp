#pragma once

#include <optional>
#include <string>

#include "core/log.hpp"

namespace sandbox::app {

/// For a bad flag or variable.
inline constexpr int kUsageError = 2;

struct Options {
  bool check = false;
  std::optional<std::string> env_file;
  std::optional<log::Level> log_level;
  std::optional<log::Format> log_format;
};

/// The options, or the exit code once help, the version or a complaint has been printed.
tl::expected<Options, int> parse_command_line(int argc, const char* const* argv);

}  // namespace sandbox::app

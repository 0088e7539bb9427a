#pragma once

#include <optional>
#include <string>

#include "app/subcommands.hpp"
#include "core/base/log.hpp"
#include "core/model/settings.hpp"

namespace sandbox::app {

/// For a bad flag or variable.
inline constexpr int kUsageError = 2;

enum class Transport { stdio, http };
constexpr auto names_of(Transport /*tag*/) { return std::array{"stdio", "http"}; }

struct Options {
  /// Without one, the program is the server.
  std::optional<cli::Subcommand> subcommand;
  bool check = false;
  std::optional<std::string> env_file;
  std::optional<log::Level> log_level;
  std::optional<log::Format> log_format;
  std::optional<Transport> transport;
  std::optional<std::string> host;
  std::optional<std::int64_t> port;
  std::optional<std::string> path;
  bool allow_unauthenticated = false;
  std::optional<ToolSet> tools;
  std::optional<Profile> profile;
  /// Whether the program was started as `mcp-sandboxd`.
  bool is_named_sandboxd = false;
};

inline constexpr const char* kMcpPathRule =
    "a path such as /mcp: a leading /, then letters, digits and -._~/, and not /artifacts, /debug, /healthz "
    "or /metrics";

/// The endpoint's route without a slash at its end, if it keeps that rule.
std::optional<std::string> parse_mcp_path(const std::string& text);

/// The options, or the exit code once help, the version, a generated file or a complaint has been printed.
tl::expected<Options, int> parse_command_line(int argc, const char* const* argv);

}  // namespace sandbox::app

#include "app/command_line.hpp"

#include <CLI/CLI.hpp>

namespace sandbox::app {
namespace {

template <NamedEnum E>
void add_choice(CLI::App& command, const std::string& flag, std::optional<E>& target,
                const std::string& help) {
  command
      .add_option_function<std::string>(
          flag, [&target](const std::string& text) { target = parse_name<E>(text); }, help)
      ->check(CLI::IsMember(all_names<E>(), CLI::ignore_case));
}

}  // namespace

tl::expected<Options, int> parse_command_line(int argc, const char* const* argv) {
  CLI::App command("An MCP server that gives coding agents disposable, hardened copies of a project.",
                   "sandbox-mcp");
  command.footer(
      "Settings are SANDBOX_MCP_* variables; docs/settings.md lists them.\n"
      "To connect Claude Code: claude mcp add sandbox -- /path/to/sandbox-mcp");
  command.set_version_flag("--version", "sandbox-mcp " SANDBOX_MCP_VERSION);

  Options options;
  command.add_flag("--check", options.check,
                   "Print the settings and the engine's health as JSON; exit 1 if it is unusable");
  command.add_option("--env-file", options.env_file, "Read variables from this file; the environment wins")
      ->type_name("FILE");
  add_choice(command, "--log-level", options.log_level, "Least severity to log on standard error (info)");
  add_choice(command, "--log-format", options.log_format, "Form of log lines (json)");

  std::string transport = "stdio";
  std::string host = "127.0.0.1";
  int port = 8000;
  std::string path = "/mcp";
  command.add_option("--transport", transport, "How clients connect; this version serves stdio only")
      ->check(CLI::IsMember({"stdio", "http"}))
      ->capture_default_str();
  command.add_option("--host", host, "Address for http; no effect in this version")->capture_default_str();
  command.add_option("--port", port, "Port for http; no effect in this version")
      ->check(CLI::Range(0, 65535))
      ->capture_default_str();
  command.add_option("--path", path, "Route for http; no effect in this version")->capture_default_str();

  try {
    command.parse(argc, argv);
    if (transport == "http" && !options.check) {
      throw CLI::ValidationError("--transport", "this version does not serve http. Use stdio");
    }
  } catch (const CLI::ParseError& error) {
    return tl::unexpected<int>(command.exit(error) == 0 ? 0 : kUsageError);
  }
  return options;
}

}  // namespace sandbox::app

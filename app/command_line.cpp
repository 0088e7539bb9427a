#include "app/command_line.hpp"

#include <CLI/CLI.hpp>
#include <re2/re2.h>

#include "core/paths.hpp"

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

std::optional<std::string> parse_mcp_path(const std::string& text) {
  auto path = normalise_path(text);
  const bool is_plain = RE2::FullMatch(text, R"(/[\w.~/-]*)") && (text == path || text == path + "/");
  if (!is_plain || RE2::FullMatch(path, "/artifacts(/.*)?|/debug|/healthz|/metrics")) return std::nullopt;
  return path;
}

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

  add_choice(command, "--transport", options.transport, "How clients connect (stdio)");
  command.add_option("--host", options.host, "Address for http (127.0.0.1); any but loopback needs a token")
      ->check([](const std::string& text) { return trim(text).empty() ? "must name an address" : ""; });
  command.add_option("--port", options.port, "Port for http (8000); 0 for any free one")
      ->check(CLI::Range(0, 65535));
  const auto take_path = [&options](const std::string& text) {
    options.path = parse_mcp_path(text);
    if (!options.path) throw CLI::ValidationError("--path", std::string("must be ") + kMcpPathRule);
  };
  command.add_option_function<std::string>("--path", take_path, "Route for http (/mcp)");
  command.add_flag("--allow-unauthenticated", options.allow_unauthenticated,
                   "Serve beyond loopback with no SANDBOX_MCP_AUTH_TOKEN");
  add_choice(command, "--tools", options.tools, "Which tools to offer (all)");
  add_choice(command, "--profile", options.profile,
             "sandboxd takes mcp-sandboxd's variables and defaults (standard)");
  options.is_named_sandboxd = argc > 0 && base_name(argv[0]) == "mcp-sandboxd";

  try {
    command.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return tl::unexpected<int>(command.exit(error) == 0 ? 0 : kUsageError);
  }
  return options;
}

}  // namespace sandbox::app

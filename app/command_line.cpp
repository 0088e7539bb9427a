#include "app/command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include "app/subcommand_options.hpp"
#include "app/usage/usage.hpp"
#include "core/base/edit_distance.hpp"
#include "core/base/paths.hpp"

namespace sandbox::app {
namespace {

constexpr const char* kServerGroup = "Options of the server";

void add_server_options(CLI::App& command, Options& options) {
  command.option_defaults()->group(kServerGroup);
  command.add_flag("--check", options.check,
                   "Print the settings and the engine's health as JSON; exit 1 if it is unusable");
  add_choice(command, "--transport", options.transport, "How clients connect (stdio)");
  command.add_option("--host", options.host, "Address for http (127.0.0.1); any but loopback needs a token")
      ->type_name("ADDRESS")
      ->check([](const std::string& text) { return trim(text).empty() ? "must name an address" : ""; });
  command.add_option("--port", options.port, "Port for http (8000); 0 for any free one")
      ->type_name("PORT")
      ->check(CLI::Range(0, 65535).description(""));
  const auto take_path = [&options](const std::string& text) {
    options.path = parse_mcp_path(text);
    if (!options.path) throw CLI::ValidationError("--path", std::string("must be ") + kMcpPathRule);
  };
  command.add_option_function<std::string>("--path", take_path, "Route for http (/mcp)")->type_name("ROUTE");
  command.add_flag("--allow-unauthenticated", options.allow_unauthenticated,
                   "Serve other users and machines with no SANDBOX_MCP_AUTH_TOKEN");
  add_choice(command, "--tools", options.tools, "Which tools to offer (all)");
  command.option_defaults()->group("Options");
}

std::string unknown_subcommand(const CLI::App& program, const std::string& word) {
  static const std::map<std::string, std::string> elsewhere{
      {"ps", "ls"},     {"list", "ls"},     {"status", "ls"},        {"inspect", "show"}, {"exec", "shell"},
      {"remove", "rm"}, {"destroy", "rm"},  {"delete", "rm"},        {"stop", "rm"},      {"revert", "undo"},
      {"gc", "prune"},  {"merge", "apply"}, {"version", "--version"}};
  const auto complaint = fmt::format("'{}' is not a command.", word);
  if (word == "serve" || word == "server") return complaint + " To start the server, name none.";
  auto meant = elsewhere.contains(word) ? elsewhere.at(word) : "";
  std::size_t least = meant.empty() ? std::min<std::size_t>(3, word.size() + 1) : 0;
  for (const auto* command : program.get_subcommands({})) {
    const auto distance = edit_distance(word, command->get_name());
    if (distance < least) std::tie(least, meant) = std::pair(distance, command->get_name());
  }
  return meant.empty() ? complaint : fmt::format("{} Did you mean '{}'?", complaint, meant);
}

/// What CLI11 has no rule for.
void check_fit(const CLI::App& program, const Options& options, const Words& trailing) {
  if (!trailing.empty()) throw CLI::ExtrasError(trailing);
  if (!options.subcommand) return;
  for (const auto* option : program.get_options()) {
    if (option->count() > 0 && option->get_group() == kServerGroup) {
      throw CLI::ValidationError(option->get_name() +
                                 " is for the server, which runs when no command is named.");
    }
  }
}

int complain(const CLI::App& program, const CLI::ParseError& error) {
  const auto chosen = program.get_subcommands();
  const auto extras = program.remaining();
  const bool is_mistyped = chosen.empty() && !extras.empty() && !extras.front().starts_with('-');
  const auto name = chosen.empty() ? "" : " " + chosen.front()->get_name();
  fmt::print(stderr, "sandbox-mcp{0}: {1}\nSee 'sandbox-mcp{0} --help'.\n", name,
             printable(is_mistyped ? unknown_subcommand(program, extras.front()) : error.what()));
  return kUsageError;
}

}  // namespace

std::optional<std::string> parse_mcp_path(const std::string& text) {
  auto path = normalise_path(text);
  const bool is_plain = RE2::FullMatch(text, R"(/[\w.~/-]*)") && (text == path || text == path + "/");
  if (!is_plain || RE2::FullMatch(path, "/(artifacts|debug)(/.*)?|/healthz|/metrics")) return std::nullopt;
  return path;
}

tl::expected<Options, int> parse_command_line(int argc, const char* const* argv) {
  CLI::App program(
      "An MCP server that gives coding agents disposable, hardened copies of a project.\n"
      "With no command it is that server. The commands are for you, and work while it runs.\n",
      "sandbox-mcp");
  program.footer(
      "'sandbox-mcp COMMAND --help' has each command's options and examples.\n"
      "Settings are SANDBOX_MCP_* variables; docs/settings.md lists them. See also: man sandbox-mcp\n"
      "To connect a client: sandbox-mcp setup claude-code");
  program.set_version_flag("--version", "sandbox-mcp " SANDBOX_MCP_VERSION);
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  program.get_formatter()->label("Positionals", "Arguments");
  program.get_formatter()->label("REQUIRED", "");
  program.require_subcommand(0, 1);

  Options options;
  options.is_named_sandboxd = argc > 0 && base_name(argv[0]) == "mcp-sandboxd";
  program.add_option("--env-file", options.env_file, "Read variables from this file; the environment wins")
      ->type_name("FILE");
  add_choice(program, "--log-level", options.log_level, "Least severity to log on standard error (info)");
  add_choice(program, "--log-format", options.log_format, "Form of log lines (json)");
  add_choice(program, "--profile", options.profile,
             "sandboxd takes mcp-sandboxd's variables and defaults (standard)");
  add_server_options(program, options);
  std::optional<Generated> generated;
  add_choice(program, "--generate", generated, "Print the man page, or a shell's completions")
      ->group("Set-up");

  // CLI11 would take a word after `--` for a folder or a subcommand, so it never sees them.
  Words words(argv + std::min(argc, 1), argv + argc);
  const auto dashes = std::ranges::find(words, "--");
  Words trailing(dashes == words.end() ? dashes : dashes + 1, words.end());
  words.erase(dashes, words.end());
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  add_subcommands(program, options, trailing);

  try {
    program.parse(Words(words.rbegin(), words.rend()));
    if (program.got_subcommand("run") && std::get<cli::Run>(*options.subcommand).command.empty()) {
      throw CLI::ValidationError("Name the command after --, as in: sandbox-mcp run -- make test");
    }
    if (program.got_subcommand("setup")) std::get<cli::Setup>(*options.subcommand).program = argv[0];
    check_fit(program, options, trailing);
  } catch (const CLI::Success& request) {
    return tl::unexpected<int>(program.exit(request));
  } catch (const CLI::ParseError& error) {
    return tl::unexpected<int>(complain(program, error));
  }
  if (!generated) return options;
  constexpr std::array kWriters{man_page, bash_completion, zsh_completion};
  fmt::print("{}", kWriters.at(static_cast<std::size_t>(*generated))(usage_of(program)));
  return tl::unexpected<int>(std::fflush(stdout) == 0 ? 0 : 1);
}

}  // namespace sandbox::app

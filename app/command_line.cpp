#include "app/command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include "app/setup/clients.hpp"
#include "app/usage/usage.hpp"
#include "core/base/edit_distance.hpp"
#include "core/base/paths.hpp"

namespace sandbox::app {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kServerGroup = "Options of the server";

template <NamedEnum E>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, std::optional<E>& target,
                        const std::string& help) {
  return command
      .add_option_function<std::string>(
          flag, [&target](const std::string& text) { target = parse_name<E>(text); }, help)
      ->check(CLI::IsMember(all_names<E>(), CLI::ignore_case).description(""))
      ->type_name(join(all_names<E>(), "|"));
}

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

std::chrono::milliseconds parse_age(const std::string& text) {
  static const std::map<std::string, std::int64_t> seconds_in{
      {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}, {"w", 604'800}};
  std::int64_t count = 0;
  std::string unit = "s";
  if (text != "0" && !RE2::FullMatch(text, R"((\d{1,6})([smhdw]))", &count, &unit)) {
    throw CLI::ValidationError("--older-than", "must be 0, or a whole number and a unit: 30m, 12h, 7d, 2w");
  }
  return std::chrono::seconds(count * seconds_in.at(unit));
}

void parse_ports(const std::string& text, cli::Forward& forward) {
  std::string local;
  if (!RE2::FullMatch(text, R"((?:(\d{1,5}):)?(\d+))", &local, &forward.port) || forward.port == 0 ||
      (!local.empty() && std::stoi(local) > UINT16_MAX)) {
    throw CLI::ValidationError("PORT", "must be a port from 1 to 65535, or two as in 8080:3000");
  }
  forward.local_port = local.empty() ? forward.port : static_cast<std::uint16_t>(std::stoi(local));
}

/// Declares the subcommands. The one that is typed ends up in the options.
class Subcommands {
 public:
  /// `trailing` are the words after `--`.
  Subcommands(CLI::App& program, Options& options, Words& trailing)
      : program_(program), options_(options), trailing_(trailing) {
    add_looking();
    add_applying();
    add_working();
    add_removing();
    add_setup();
  }

 private:
  template <class T>
  std::pair<CLI::App&, T&> add(const char* name, const char* summary, const std::string& footer,
                               Words T::* takes_trailing = nullptr) {
    auto& command = *program_.add_subcommand(name, summary)->group("Commands")->fallthrough()->footer(footer);
    const auto typed = std::make_shared<T>();
    command.callback([this, typed, takes_trailing] {
      if (takes_trailing) {
        std::ranges::move(std::exchange(trailing_, {}), std::back_inserter(*typed.*takes_trailing));
      }
      options_.subcommand = *typed;
    });
    return {command, *typed};
  }

  static void add_id(CLI::App& command, std::string& id) {
    command.add_option("ID", id, "An experiment's id, or the start of it")->required()->type_name("");
  }
  static void add_paths(CLI::App& command, Words& paths) {
    command.add_option("PATH", paths, "Only these files, folders or globs, from the top of the project")
        ->type_name("");
  }
  static CLI::Option* add_json(CLI::App& command, bool& json) {
    return command.add_flag("--json", json, "Print JSON");
  }
  static void add_consent(CLI::App& command, cli::Consent& consent) {
    command.add_flag("-y,--yes", consent.yes, "Do not ask first");
    command.add_flag("-n,--dry-run", consent.dry_run, "Only show what would happen");
    add_json(command, consent.json);
  }
  static void add_merge_consent(CLI::App& command, cli::MergeConsent& consent) {
    add_consent(command, consent);
    command.add_flag("-p,--patch", consent.patch, "Show every line that would change")->excludes("--json");
  }

  void add_looking() {
    auto [ls, listing] =
        add<cli::Ls>("ls", "List experiments",
                     "CHANGES may be behind while a command runs; show and diff are up to date.\n\n"
                     "Examples:\n"
                     "  sandbox-mcp ls -a\n"
                     "  sandbox-mcp rm $(sandbox-mcp ls -q)");
    auto* all = ls.add_flag("-a,--all", listing.all, "Destroyed ones too");
    auto* snapshots = ls.add_flag("-s,--snapshots", listing.snapshots, "Snapshots instead")->excludes(all);
    ls.add_flag("-e,--environments", listing.environments, "Only the cached environments")
        ->excludes(all, snapshots);
    auto* quiet = ls.add_flag("-q,--quiet", listing.quiet, "Only the ids");
    add_json(ls, listing.json)->excludes(quiet);

    auto [show, shown] = add<cli::Show>("show", "Show an experiment's state, commands, tests and changes",
                                        "Example:\n  sandbox-mcp show 3f2a");
    add_id(show, shown.id);
    add_json(show, shown.json);

    auto [logs, logged] = add<cli::Logs>("logs", "Print an experiment's commands and their output",
                                         "Examples:\n"
                                         "  sandbox-mcp logs 3f2a | less\n"
                                         "  sandbox-mcp logs -f 3f2a    watch an agent at work");
    add_id(logs, logged.id);
    auto* follow =
        logs.add_flag("-f,--follow", logged.follow, "Go on until Ctrl-C, or until it is destroyed");
    add_json(logs, logged.json)->excludes(follow);

    auto [diff, diffed] = add("diff", "Print an experiment's changes as a patch",
                              "Into a pipe or a file, this is the exact patch that git apply takes.\n\n"
                              "Examples:\n"
                              "  sandbox-mcp diff 3f2a --stat\n"
                              "  sandbox-mcp diff 3f2a -- src '*.md'\n"
                              "  sandbox-mcp diff 3f2a > fix.patch",
                              &cli::Diff::paths);
    add_id(diff, diffed.id);
    add_paths(diff, diffed.paths);
    auto* stat = diff.add_flag("--stat", diffed.stat, "Only the files and their line counts");
    auto* commits =
        diff.add_flag("--commits", diffed.commits, "The sandbox's commits, each with its own diff")
            ->excludes(stat);
    add_json(diff, diffed.json)->excludes(stat)->excludes(commits);
  }

  void add_applying() {
    auto [apply, applied] =
        add("apply", "Merge an experiment's changes into your project",
            "It shows the files and asks first. Your own edits stay, and a conflict writes nothing.\n\n"
            "Examples:\n"
            "  sandbox-mcp apply 3f2a\n"
            "  sandbox-mcp apply 3f2a --branch fix/rounding\n"
            "  sandbox-mcp apply 3f2a --yes -- src",
            &cli::Apply::paths);
    add_id(apply, applied.id);
    add_paths(apply, applied.paths);
    apply.add_option("--branch", applied.branch, "Put the sandbox's commits on this new git branch instead")
        ->type_name("NAME");
    add_merge_consent(apply, applied);

    auto [undo, undone] =
        add<cli::Undo>("undo", "Revert an experiment's last apply",
                       "It shows the files and asks first, and never overwrites later edits.\n\n"
                       "Example:\n  sandbox-mcp undo 3f2a");
    add_id(undo, undone.id);
    add_merge_consent(undo, undone);
  }

  void add_working() {
    auto [shell, entered] = add("shell", "Open a terminal in an experiment's sandbox",
                                "Words after -- are a command to run in place of the shell.\n\n"
                                "Examples:\n"
                                "  sandbox-mcp shell 3f2a\n"
                                "  sandbox-mcp shell 3f2a -- top",
                                &cli::Shell::command);
    add_id(shell, entered.id);
    shell.add_option("-u,--user", entered.user, "Run as this user")->type_name("USER");

    auto [forward, forwarded] =
        add<cli::Forward>("forward", "Show a port of a sandbox on this machine's loopback",
                          "It works in any network mode, and goes on until Ctrl-C.\n\n"
                          "Examples:\n"
                          "  sandbox-mcp forward 3f2a 3000\n"
                          "  sandbox-mcp forward 3f2a 8080:80    the sandbox's port 80, here as 8080");
    add_id(forward, forwarded.id);
    forward
        .add_option_function<std::string>(
            "PORT", [&ports = forwarded](const std::string& text) { parse_ports(text, ports); },
            "The sandbox's port, or LOCAL:PORT; a LOCAL of 0 is any free one")
        ->required()
        ->type_name("");
    forward.add_flag("--allow-unauthenticated", forwarded.lets_anyone_in,
                     "Let the machine's other users connect too");

    auto [cp, copied] = add<cli::Cp>("cp", "Copy a file or a folder into a sandbox, or out of it",
                                     "Secret files, links and .git stay where they are.\n\n"
                                     "Examples:\n"
                                     "  sandbox-mcp cp data.csv 3f2a:tests\n"
                                     "  sandbox-mcp cp 3f2a:dist .");
    cp.add_option("SOURCE", copied.source, "A path here, or ID:PATH in a workspace")
        ->required()
        ->type_name("");
    cp.add_option("TARGET", copied.target, "The other of the two; a folder that exists gets it inside")
        ->required()
        ->type_name("");
    cp.add_flag("-f,--force", copied.replaces, "Replace files on this machine");

    auto [env, planned] = add<cli::Env>("env", "Show how a project's environment would be built",
                                        "It only reads the project: nothing is downloaded or run.\n\n"
                                        "Examples:\n"
                                        "  sandbox-mcp env\n"
                                        "  sandbox-mcp env ~/code/shop --environment Dockerfile");
    env.add_option("DIR", planned.folder, "The project (.)")->type_name("");
    env.add_option("--image", planned.image, "Install on this image")->type_name("IMAGE");
    env.add_option("--environment", planned.choice, "A devcontainer.json or Dockerfile to follow (auto)")
        ->type_name("FILE");
    add_json(env, planned.json);

    auto [run, tried] =
        add("run", "Try one command on a throwaway copy of a folder",
            "The command follows --, and one quoted word is shell text. Its exit code becomes\n"
            "this program's: 124 is a timeout, and 125 a failure of the sandbox.\n\n"
            "Examples:\n"
            "  sandbox-mcp run -- 'make && make test'\n"
            "  sandbox-mcp run --image node:22-slim --keep ~/code/shop -- npm test",
            &cli::Run::command);
    run.add_option("DIR", tried.folder, "The folder to copy (.)")->type_name("");
    run.add_option("--image", tried.image, "Image of the sandbox")->type_name("IMAGE");
    run.add_option("--environment", tried.project_environment,
                   "auto, none, or a devcontainer.json or Dockerfile (auto; with --image, none)")
        ->type_name("FILE");
    add_choice(run, "--network", tried.network, "Network of the sandbox (none)");
    run.add_option("--allow-host", tried.allowed_hosts,
                   "Let it reach this host, and no other; may be repeated")
        ->type_name("HOST")
        ->allow_extra_args(false);
    run.add_option("--memory", tried.memory, "Memory of the sandbox (2GB)")->type_name("SIZE");
    run.add_option("--timeout", tried.timeout_seconds, "Kill the command after this long (120)")
        ->type_name("SECONDS")
        ->check(CLI::Range(1, 1'000'000'000).description(""));
    run.add_option("-e,--env", tried.environment, "Pass on a variable of yours, or set one; may be repeated")
        ->type_name("NAME[=VALUE]")
        ->allow_extra_args(false);
    run.add_flag("--keep", tried.keep, "Keep the sandbox afterwards");
    add_json(run, tried.json)->description("Print the outcome as JSON; the output goes to standard error");

    auto [doctor, examined] = add<cli::Doctor>("doctor", "Check the engine, and that each limit is enforced",
                                               "Example:\n  sandbox-mcp doctor --image alpine");
    doctor.add_option("--image", examined.image, "Image of the sandbox to check in")->type_name("IMAGE");
    add_json(doctor, examined.json);
  }

  void add_removing() {
    auto [rm, removed] = add<cli::Rm>("rm", "Destroy sandboxes and keep their patches, or remove snapshots",
                                      "diff and apply still work afterwards, until prune.\n\n"
                                      "Example:\n  sandbox-mcp rm 3f2a 91c0");
    rm.add_option("ID", removed.ids, "Ids of experiments or snapshots, or the start of each")
        ->required()
        ->type_name("");
    rm.add_flag("-f,--force", removed.force, "Even if a command is running, or the patch cannot be saved");
    add_json(rm, removed.json);

    auto [prune, pruned] =
        add<cli::Prune>("prune", "Destroy stopped sandboxes; remove old experiments, snapshots and caches",
                        "It shows what would go and asks first.\n\n"
                        "Examples:\n"
                        "  sandbox-mcp prune --dry-run\n"
                        "  sandbox-mcp prune --older-than 30d --yes");
    prune
        .add_option_function<std::string>(
            "--older-than", [&age = pruned.older_than](const std::string& text) { age = parse_age(text); },
            "Only what has been unused this long, such as 12h or 30d (any sandbox; 7d for the rest)")
        ->type_name("AGE");
    add_consent(prune, pruned);
  }

  void add_setup() {
    const auto clients = setup::client_names();
    auto [command, wanted] = add<cli::Setup>("setup", "Add this server to an MCP client's settings",
                                             "It shows the lines that it would add, and asks first.\n\n"
                                             "Examples:\n"
                                             "  sandbox-mcp setup claude-code\n"
                                             "  sandbox-mcp setup codex --dry-run");
    command.add_option("CLIENT", wanted.client, join(clients, ", "))
        ->required()
        ->transform(CLI::IsMember(clients, CLI::ignore_case).description(""))
        ->type_name("");
    command.add_option("--name", wanted.name, "What the client is to call the server (sandbox)")
        ->type_name("NAME")
        ->check([](const std::string& text) {
          return RE2::FullMatch(text, R"([\w-]{1,32})") ? "" : "must be up to 32 letters, digits, - and _";
        });
    add_consent(command, wanted);
  }

  CLI::App& program_;
  Options& options_;
  Words& trailing_;
};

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
  const Subcommands subcommands(program, options, trailing);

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

#include "app/subcommand_options.hpp"

#include <CLI/CLI.hpp>
#include <re2/re2.h>

#include "app/setup/clients.hpp"
#include "core/base/text.hpp"

namespace sandbox::app {
namespace {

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

class Subcommands {
 public:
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
    command.callback([&options = options_, &trailing = trailing_, typed, takes_trailing] {
      if (takes_trailing) {
        std::ranges::move(std::exchange(trailing, {}), std::back_inserter(*typed.*takes_trailing));
      }
      options.subcommand = *typed;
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

}  // namespace

void add_subcommands(CLI::App& program, Options& options, Words& trailing) {
  const Subcommands declared(program, options, trailing);
}

}  // namespace sandbox::app

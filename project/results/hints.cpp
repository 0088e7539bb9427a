#include "project/results/hints.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <ranges>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "core/policy/environment.hpp"

namespace sandbox {

namespace {

std::optional<std::string> why_not_found(const Job& job, const Experiment& experiment,
                                         const std::string& output) {
  static const RE2 missing(
      R"(([^\s:]*): (?:command not found|not found|No such file|cannot execute: required file))");
  std::string program;
  if (job.err.head.starts_with("sandbox-mcp: this image has no shell")) {
    return experiment.identifier ? "Pass argv instead of shell."
                                 : "Pass argv instead of command, or pick a base_image that has a shell.";
  }
  if (job.argv.size() == 1 && job.argv[0].find(' ') != std::string::npos) {
    return fmt::format("argv takes each word as an item of its own. Split it, or pass it as {}.",
                       experiment.identifier ? "shell" : "command");
  }
  if (!RE2::PartialMatch(output, missing, &program)) return std::nullopt;
  if (program.find('/') != std::string::npos) {
    return "That file is not there, or its first line names a missing interpreter or ends in CRLF.";
  }
  return fmt::format(
      "A program was not found in {}. Install it{}. One of the project's own may need its path, or npx.",
      experiment.base_image,
      experiment.identifier ? ", with as_user root" : ", or pick a base_image that has it");
}

std::string name_unreached(const std::vector<HostRecord>& hosts, const Experiment& experiment) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> unlisted;
  std::vector<std::string> sentences;
  for (const auto& host : hosts | std::views::take(kMostNamed)) {
    const auto entry = host.destination.entry();
    if (host.reason != kNotListed && host.reason != kNoRegistry) {
      sentences.push_back(fmt::format("{} was not reached: {}.", entry, host.reason.value_or("")));
    } else if (std::ranges::count(unlisted, entry) == 0) {
      unlisted.push_back(entry);
    }
  }
  if (!unlisted.empty()) {
    sentences.insert(
        sentences.begin(),
        fmt::format("The {} refused {}. {}",
                    experiment.network_mode == NetworkMode::allowlist ? "allowlist" : "downloads mode",
                    join(unlisted, ", "),
                    experiment.identifier ? "Only the user can add a host, to SANDBOX_MCP_ALLOWED_HOSTS."
                                          : "If the work needs that, call set_network with it among "
                                            "allowed_hosts. If the user has set "
                                            "SANDBOX_MCP_ALLOWED_HOSTS, it must be there too."));
  }
  if (hosts.size() > kMostNamed) {
    sentences.push_back(fmt::format("sandbox://experiments/{}/network lists {} more.", experiment.id,
                                    hosts.size() - kMostNamed));
  }
  return join(sentences, " ");
}

std::string why_offline(const Experiment& experiment) {
  if (experiment.network_mode != NetworkMode::none) {
    return fmt::format(
        "In {} mode, only the names of {} resolve. {}", name_of(experiment.network_mode),
        experiment.network_mode == NetworkMode::downloads ? "known package registries" : "allowed hosts",
        experiment.identifier ? "Only the user can add a host, to SANDBOX_MCP_ALLOWED_HOSTS."
                              : "To add a host, call set_network with it among allowed_hosts.");
  }
  return experiment.identifier ? "This sandbox has no network. Only the user can give it one, with "
                                 "SANDBOX_MCP_SANDBOX_NETWORK_MODE."
                               : "This experiment has no network. To download, call set_network with "
                                 "network_mode downloads, or with allowed_hosts.";
}

std::string install_dependencies(std::string_view example, const Experiment& experiment) {
  return fmt::format("Install the project's dependencies, as with {}.{}", example,
                     experiment.network_mode == NetworkMode::none ? " " + why_offline(experiment) : "");
}

/// A tool that projects install for themselves is no fault of the image.
std::optional<std::string> missing_dependency(const Job& job, const Experiment& experiment,
                                              const std::string& output) {
  static const RE2 node_package(R"(Cannot find (?:module|package) '([^./][^']{0,100})')");
  static const RE2 program(R"((?m)([\w.-]{1,100}): (?:command )?not found$)");
  static const RE2 python_runner(R"(\bpython[\d.]*: No module named ([\w.]{1,100}))");
  static const RE2 of_node(
      "jest|vitest|mocha|ava|tap|tape|nyc|c8|tsc|tsx|ts-node|eslint|prettier|vite|webpack|playwright");
  static const RE2 of_python("pytest|tox|nox|mypy|ruff|flake8|black|coverage");
  static const RE2 of_image(
      R"(node|np[mx]|yarn|pnpm|bun|deno|python[\d.]*|cargo|go|java|c?make|cc|gcc|g\+\+|git|bash|curl|docker)");
  // npm names its script on standard output, and the shell complains on standard error.
  static const RE2 npm_script("(?m)^> ");

  std::string name;
  const bool lacks_program = RE2::PartialMatch(output, program, &name) && !RE2::FullMatch(name, of_image);
  if ((lacks_program && RE2::FullMatch(name, of_python)) || RE2::PartialMatch(output, python_runner, &name)) {
    return name + " is not installed. " + install_dependencies("pip install", experiment);
  }
  const bool lacks_node_program =
      lacks_program &&
      (RE2::FullMatch(name, of_node) || RE2::PartialMatch(job.out.excerpt(kKiB).text, npm_script));
  if (!lacks_node_program && !RE2::PartialMatch(output, node_package, &name)) return std::nullopt;
  const auto names_them = [](const SkippedPaths& group) {
    return std::ranges::count(group.examples, "node_modules") > 0;
  };
  if (std::ranges::any_of(experiment.skipped, names_them)) {
    return "The host's node_modules was not copied. Install the dependencies, or create an experiment with "
           "include [\"node_modules\"].";
  }
  return fmt::format("{} is not installed{}. {}", printable(name),
                     lacks_node_program ? ", or needs npx in front" : "",
                     install_dependencies("npm install", experiment));
}

std::optional<std::string> needs_root(const Job& job, const Experiment& experiment,
                                      const std::string& output) {
  static const RE2 refused(
      R"((?i)are you root\?|(could not open|unable to) lock.*permission denied|)"
      R"(/var/lib/apt/lists/.*permission denied|superuser privilege|\bsudo: (command )?not found|)"
      R"(sudo: .*("no new privileges"|password is required))");
  if (!RE2::PartialMatch(output, refused)) return std::nullopt;
  return fmt::format(
      "Installing system packages takes root, and sudo does not work in a sandbox. Run it without "
      "sudo{}.",
      experiment.identifier        ? ", with as_user root"
      : job.kind == JobKind::setup ? " in execute_experiment, with user \"root\""
                                   : ", with user \"root\"");
}

std::optional<std::string> explain_on_host(const Job& job, const std::string& output) {
  static const RE2 installs(R"((?:^|[;&|(]|\bsudo)\s*(?:apt|apt-get|dnf|yum|apk|pacman|zypper)\s)");
  static const RE2 busy(R"(Device or resource busy|\bEBUSY\b)");
  static const RE2 no_program(R"((?m)([\w.+-]{1,100}): (?:command )?not found$)");
  if (RE2::PartialMatch(job.command, installs)) {
    return "[UNSUPPORTED] A sandbox with no engine cannot install system packages. Ask the user to install "
           "them on this machine, or create an experiment with an image as base_image, which needs Docker or "
           "Podman.";
  }
  if (RE2::PartialMatch(output, busy)) {
    return "A folder of dependencies, such as node_modules, can be emptied here, but not removed or renamed. "
           "Run: find FOLDER -mindepth 1 -delete";
  }
  std::string program;
  if (!RE2::PartialMatch(output, no_program, &program) || job.exit_code != 127) return std::nullopt;
  return program +
         " was not found. This sandbox has the system's programs and those on the server's PATH. If it is "
         "the project's own, it may need its path or an install. If it lies elsewhere, ask the user to add "
         "its folder to the server's PATH, and what it reads to SANDBOX_MCP_HOST_READ_PATHS.";
}

/// Near means that the output names the file, or that a failed test lies in its folder or just above.
std::optional<std::string> name_withheld(const Job& job, const Experiment& experiment,
                                         const std::string& output) {
  const auto secrets =
      std::ranges::find(experiment.skipped, std::string_view("secret"), &SkippedPaths::reason);
  if (secrets == experiment.skipped.end()) return std::nullopt;
  std::vector<std::string> near;
  for (const auto& path : secrets->examples) {
    const auto folder = parent_of(path);
    const auto lies_near = [&](const TestFailure& failure) {
      const auto own_folder = parent_of(failure.file ? std::string_view(*failure.file) : "");
      return failure.file && !folder.empty() && (own_folder == folder || own_folder == parent_of(folder));
    };
    const RE2 named(fmt::format(R"((^|[^\w.]){}\b)", RE2::QuoteMeta(std::string(base_name(path)))),
                    RE2::Quiet);
    if (RE2::PartialMatch(output, named) ||
        (job.test_summary && std::ranges::any_of(job.test_summary->failures, lies_near))) {
      near.push_back(path);
    }
  }
  if (near.empty()) return std::nullopt;
  return fmt::format(
      "This may need what was withheld from the sandbox as a secret: {}. Write a stand-in there, or have the "
      "user commit test data inside a folder such as testdata or fixtures, which is copied.",
      some_of(near));
}

/// Only a failure's own message counts: a test may well print these errors and pass.
std::optional<std::string> explain_failures(const TestSummary& summary) {
  static const RE2 missing(R"(ModuleNotFoundError: No module named '(\w+)')");
  const auto is_panic = [](const TestFailure& it) { return it.message.value_or("").starts_with("panic: "); };
  if (summary.framework == "go" && std::ranges::any_of(summary.failures, is_panic)) {
    return "A panic ends its package's run, so the tests after it are in no count.";
  }
  static const RE2 no_program(
      R"re(\bspawn(?:Sync)? ([\w.+-]+) ENOENT|exec: "([\w.+-]+)": executable file not found|)re"
      R"re(Cannot run program "([\w.+-]+)"|No such file or directory: '([\w+-]+)')re");
  std::string name;
  for (const auto& failure : summary.failures) {
    std::array<std::string, 4> names;
    if (RE2::PartialMatch(failure.message.value_or(""), no_program, names.data(), &names[1], &names[2],
                          &names[3])) {
      return fmt::format(
          "A test did not find {}. If that is a program, install it, or name its package among the "
          "system_packages of .sandbox-mcp.json.",
          std::ranges::max(names));
    }
    if (!RE2::PartialMatch(failure.message.value_or(""), missing, &name)) continue;
    return fmt::format(
        "Python did not find {}. Install it, or if it is the project's own, name the folder that holds it in "
        "the command, as in PYTHONPATH=src.",
        name);
  }
  return std::nullopt;
}

std::optional<std::string> why_failed(const Job& job, const Experiment& experiment,
                                      const std::string& output) {
  // Error codes are whole words: ModuleNotFoundError holds ENOTFOUND.
  static const RE2 offline(
      R"(\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b|(?i:network is unreachable|)"
      R"((could not|unable to|couldn't) resolve host|temporary failure (in name resolution|resolving)|)"
      R"(name or service not known|bad address '|dial tcp: lookup)|)"
      // Go, Cargo, uv and Maven, which an offline sandbox tells not to try.
      R"(disabled by GOPROXY=off|--offline was specified|offline mode \((via|--offline)|the network was disabled|)"
      R"(Network connectivity is disabled|in offline mode and the artifact)");
  static const RE2 no_process(
      R"((?i)(fork|spawn|thread).*(resource temporarily unavailable|\bEAGAIN\b)|can(no|')t fork|)"
      R"(can't start new thread|unable to create (new )?native thread|failed to create new OS thread)");
  static const RE2 no_password(kPasswordFreeSwitches);
  static const RE2 disk_full(R"((?i)no space left on device|\bENOSPC\b)");
  static const RE2 read_only(R"((?i)read-only file system|\bEROFS\b)");

  if (job.oom_killed) {
    return fmt::format(
        "The sandbox ran out of memory ({}). {}", format_byte_size(experiment.limits.memory_bytes),
        experiment.identifier ? "Use less, or ask the user to raise SANDBOX_MCP_DEFAULT_MEMORY_MB."
                              : "Create an experiment with a higher memory_limit.");
  }
  if (auto hint = experiment.is_on_host() ? explain_on_host(job, output) : std::nullopt) return hint;
  if (auto hint = needs_root(job, experiment, output)) return hint;
  static const RE2 refuses_root(R"((?i)(?:not|n't|never) (?:be )?run (?:\w+ ){0,3}as root)");
  if (job.kind == JobKind::test && RE2::PartialMatch(output, refuses_root))
    return "These tests refuse to run as root. Create an experiment with user \"1000\".";
  if (auto hint = missing_dependency(job, experiment, output)) return hint;
  if (job.exit_code == 128 + SIGPIPE && (job.kind == JobKind::test || job.kind == JobKind::setup)) {
    return "A program was cut off when the one after its pipe, such as head, left early. In a test or setup "
           "command that is a failure: write to a file instead.";
  }
  static const RE2 no_git_object(
      R"(unable to read (?:sha1 file of |tree \(?[0-9a-f]{40}|[0-9a-f]{40})|from promisor remote)");
  if (RE2::PartialMatch(output, no_git_object)) {
    return "If files were withheld from a commit, git in the sandbox cannot clone, push or bundle it. For "
           "another checkout use git worktree add or git archive. To hand commits over, call apply_changes "
           "with a branch.";
  }
  if (job.exit_code == 127) return why_not_found(job, experiment, output);
  if (!experiment.has_network_interface() && RE2::PartialMatch(output, offline))
    return why_offline(experiment);
  std::string setting;
  if (job.kind == JobKind::entrypoint && RE2::PartialMatch(output, no_password, &setting)) {
    return fmt::format(
        "Passwords are kept out of sandboxes. Create an experiment with {}={} in environment_allowlist.",
        setting, setting.starts_with("POSTGRES") ? "trust" : "yes");
  }
  if (RE2::PartialMatch(output, no_process)) {
    return fmt::format("The sandbox reached its limit of {} processes and threads. Run fewer at once.",
                       experiment.limits.pids);
  }
  if (RE2::PartialMatch(output, disk_full)) {
    return "A file system is full. /dev/shm is small and held in memory, as is /tmp where the user has set "
           "SANDBOX_MCP_TMPFS_SIZE_MB. Write large files elsewhere, or remove some.";
  }
  if (experiment.is_bind_mounted() && RE2::PartialMatch(output, read_only)) {
    return "The workspace is read-only. To change files, create an experiment with COPY_TO_SANDBOX.";
  }
  if (!job.test_summary) return std::nullopt;
  const auto was_denied = [](const TestFailure& it) {
    static const RE2 denied("EACCES|(?i:permission denied)");
    return RE2::PartialMatch(it.message.value_or(""), denied);
  };
  if (experiment.environment.source == EnvironmentSource::manifests && !experiment.wanted_user &&
      std::ranges::any_of(job.test_summary->failures, was_denied)) {
    return "In a test run, file modes hold for root too. Tests that need root's usual rights have them in "
           "execute_experiment.";
  }
  if (auto hint = explain_failures(*job.test_summary)) return hint;
  static const RE2 no_program(R"((?m)\d: ([\w.+-]{1,100}): (?:command )?not found$)");
  std::string program;
  if (!RE2::PartialMatch(output, no_program, &program)) return std::nullopt;
  return fmt::format(
      "A script did not find {}. If the failed tests need it, install it, or name its package among the "
      "system_packages of .sandbox-mcp.json.",
      program);
}

}  // namespace

std::optional<std::string> hint_for(const Job& job, const Experiment& experiment,
                                    const std::vector<HostRecord>& unreached) {
  std::vector<std::string> hints;
  if (!unreached.empty()) hints.push_back(name_unreached(unreached, experiment));
  const bool has_failed_tests = job.test_summary && job.test_summary->outcome == TestOutcome::failed;
  if ((job.exit_code != 0 || has_failed_tests) && job.status != JobStatus::cancelled) {
    const auto output = job.err.excerpt(16 * kKiB).text + "\n" + job.out.excerpt(16 * kKiB).text;
    auto cause = why_failed(job, experiment, output);
    if (!cause) cause = name_withheld(job, experiment, output);
    if (cause) hints.push_back(*cause);
  }
  if (job.test_summary && job.test_summary->outcome == TestOutcome::unknown &&
      !job.test_summary->unread_changes.empty()) {
    hints.emplace_back(
        "Nothing has read the files in unread_changes. Rebuild or reinstall, and run the tests again.");
  }
  return hints.empty() ? std::nullopt : std::optional(join(hints, " "));
}

}  // namespace sandbox

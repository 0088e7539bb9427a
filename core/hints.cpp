#include "core/hints.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/byte_size.hpp"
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
    if (host.reason != kNotListed) {
      sentences.push_back(fmt::format("{} was not reached: {}.", entry, host.reason.value_or("")));
    } else if (std::ranges::count(unlisted, entry) == 0) {
      unlisted.push_back(entry);
    }
  }
  if (!unlisted.empty()) {
    sentences.insert(
        sentences.begin(),
        fmt::format("The allowlist refused {}. {}", join(unlisted, ", "),
                    experiment.identifier ? "Only the user can add a host, to SANDBOX_MCP_ALLOWED_HOSTS."
                                          : "If the work needs that, create an experiment with it in "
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
  if (experiment.network_mode == NetworkMode::allowlist) {
    return "This sandbox has no DNS and no route. Programs reach the allowed hosts only through the proxy in "
           "$https_proxy, and this one did not use it.";
  }
  return experiment.identifier ? "This sandbox has no network. Only the user can give it one, with "
                                 "SANDBOX_MCP_SANDBOX_NETWORK_MODE."
                               : "This experiment has no network. To download, create one with "
                                 "allowed_hosts, or with network_mode \"restricted\".";
}

bool lacks_node_modules(const Job& job, const Experiment& experiment, const std::string& output) {
  static const RE2 missing(R"(Cannot find (module|package) '[^./]|(?m)^> .*\n(?s:.*): (command )?not found)");
  const auto names_them = [](const SkippedPaths& group) {
    return std::ranges::count(group.examples, "node_modules") > 0;
  };
  // npm names its script on standard output, and the shell complains on standard error.
  return std::ranges::any_of(experiment.skipped, names_them) &&
         RE2::PartialMatch(job.out.excerpt(kKiB).text + "\n" + output, missing);
}

bool ended_in_go_panic(const Job& job) {
  const auto is_panic = [](const TestFailure& it) { return it.message.value_or("").starts_with("panic: "); };
  return job.test_summary && job.test_summary->framework == "go" &&
         std::ranges::any_of(job.test_summary->failures, is_panic);
}

/// Only a failure's own message counts: a test may well print this error and pass.
std::optional<std::string> missing_python_module(const Job& job) {
  static const RE2 missing(R"(ModuleNotFoundError: No module named '(\w+)')");
  if (!job.test_summary) return std::nullopt;
  std::string name;
  for (const auto& failure : job.test_summary->failures) {
    if (RE2::PartialMatch(failure.message.value_or(""), missing, &name)) return name;
  }
  return std::nullopt;
}

std::optional<std::string> why_failed(const Job& job, const Experiment& experiment) {
  // Error codes are whole words: ModuleNotFoundError holds ENOTFOUND.
  static const RE2 offline(
      R"(\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b|(?i:network is unreachable|)"
      R"((could not|unable to|couldn't) resolve host|temporary failure (in name resolution|resolving)|)"
      R"(name or service not known|bad address '|dial tcp: lookup))");
  static const RE2 no_process(
      R"((?i)(fork|spawn|thread).*(resource temporarily unavailable|\bEAGAIN\b)|can(no|')t fork|)"
      R"(can't start new thread|unable to create (new )?native thread|failed to create new OS thread)");
  static const RE2 no_password(kPasswordFreeSwitches);
  static const RE2 disk_full(R"((?i)no space left on device|\bENOSPC\b)");
  static const RE2 read_only(R"((?i)read-only file system|\bEROFS\b)");

  if (job.exit_code == 0 || job.status == JobStatus::cancelled) return std::nullopt;
  if (job.oom_killed) {
    return fmt::format(
        "The sandbox ran out of memory ({}). {}", format_byte_size(experiment.limits.memory_bytes),
        experiment.identifier ? "Use less, or ask the user to raise SANDBOX_MCP_DEFAULT_MEMORY_MB."
                              : "Create an experiment with a higher memory_limit.");
  }
  const auto output = job.err.excerpt(16 * kKiB).text + "\n" + job.out.excerpt(16 * kKiB).text;
  if (lacks_node_modules(job, experiment, output)) {
    return "The host's node_modules was not copied. Install the dependencies, or create an experiment with "
           "include [\"node_modules\"].";
  }
  if (job.exit_code == 127) return why_not_found(job, experiment, output);
  if (experiment.is_bind_mounted() && output.starts_with("sandbox-mcp: cannot enter")) {
    return "The image's user may not enter the mounted folder. Create an experiment with COPY_TO_SANDBOX.";
  }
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
    return "A file system is full. /tmp and /dev/shm are small and held in memory: write large files "
           "elsewhere.";
  }
  if (experiment.is_bind_mounted() && RE2::PartialMatch(output, read_only)) {
    return "The project is mounted read-only. To change files, create an experiment with COPY_TO_SANDBOX.";
  }
  if (ended_in_go_panic(job)) return "A panic ends its package's run, so the tests after it are in no count.";
  if (const auto name = missing_python_module(job)) {
    return fmt::format(
        "Python did not find {}. Install it, or if it is the project's own, name the folder that holds it in "
        "the command, as in PYTHONPATH=src.",
        *name);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> hint_for(const Job& job, const Experiment& experiment,
                                    const std::vector<HostRecord>& unreached) {
  auto cause = why_failed(job, experiment);
  if (unreached.empty()) return cause;
  return name_unreached(unreached, experiment) + (cause ? " " + *cause : "");
}

}  // namespace sandbox

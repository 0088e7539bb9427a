#include "core/hints.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/byte_size.hpp"

namespace sandbox {

std::optional<std::string> hint_for(const Job& job, const Experiment& experiment) {
  static const RE2 offline(
      "(?i)EAI_AGAIN|ENOTFOUND|ENETUNREACH|network is unreachable|(could not|unable to|couldn't) resolve "
      "host|"
      "temporary failure (in name resolution|resolving)|name or service not known|bad address '|"
      "dial tcp: lookup");
  static const RE2 no_process("(?i)(fork|spawn).*(resource temporarily unavailable|EAGAIN)|can(no|')t fork");
  static const RE2 no_password(
      "(POSTGRES_HOST_AUTH_METHOD|MYSQL_ALLOW_EMPTY_PASSWORD|MARIADB_ALLOW_EMPTY_ROOT_PASSWORD)");
  static const RE2 disk_full("(?i)no space left on device|ENOSPC");
  static const RE2 read_only("(?i)read-only file system|EROFS");

  if (job.exit_code == 0 || job.status == JobStatus::cancelled) return std::nullopt;
  if (job.oom_killed) {
    return fmt::format("The sandbox ran out of memory ({}). Create an experiment with a higher memory_limit.",
                       format_byte_size(experiment.limits.memory_bytes));
  }
  if (job.exit_code == 127 && job.err.head.starts_with("sandbox-mcp: this image has no shell")) {
    return "Pass argv instead of command, or pick a base_image that has a shell.";
  }
  if (job.exit_code == 127) {
    return fmt::format("A program was not found in {}. Install it, or pick a base_image that has it.",
                       experiment.base_image);
  }
  const auto output = job.err.excerpt(16 * kKiB).text + "\n" + job.out.excerpt(16 * kKiB).text;
  if (experiment.network_mode == NetworkMode::none && RE2::PartialMatch(output, offline)) {
    return "This experiment has no network. To download, create one with network_mode \"restricted\".";
  }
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
  return std::nullopt;
}

}  // namespace sandbox

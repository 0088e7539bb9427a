#include "backends/host/bubblewrap.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "backends/host/strings.hpp"
#include "core/os/helper_program.hpp"

namespace sandbox::host {
namespace {

Error unavailable(const std::string& message) {
  return {ErrorCode::docker_unavailable, message, {{"docker_host", std::string(kHostImage)}}};
}

os::HelperResult run(Strings argv) try {
  return os::run_helper({.program = {std::move(argv)},
                         .timeout = std::chrono::seconds(20),
                         .max_output_bytes = 64 * kKiB,
                         .keeps_errors = true});
} catch (const os::HelperError& fault) {
  throw unavailable(fmt::format("bwrap {}. Install bubblewrap again.", fault.what()));
}

std::string path_of_bubblewrap(const Settings& settings) try {
  return os::find_program({{"bwrap"}, settings.environment});
} catch (const os::HelperError&) {
  return "";
}

}  // namespace

bool is_bubblewrap_installed(const Settings& settings) { return !path_of_bubblewrap(settings).empty(); }

Bubblewrap find_bubblewrap(const Settings& settings) {
  const auto path = path_of_bubblewrap(settings);
  if (path.empty()) {
    throw unavailable(
        "A sandbox with no engine needs bubblewrap, and bwrap is not on the server's PATH. Ask the user to "
        "install it, as with `sudo apt install bubblewrap`.");
  }
  const auto options = run({path, "--help"}).output;
  const auto version = run({path, "--version"}).output;
  return {path, std::string(trim(version.substr(version.find(' ') + 1))),
          options.find("--overlay ") != std::string::npos, options.find("--size ") != std::string::npos};
}

void try_bubblewrap(const Bubblewrap& bubblewrap) {
  const auto tried = run({bubblewrap.path, "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc",
                          "/proc", "--dev", "/dev", bubblewrap.path, "--version"});
  if (tried.exit_code != 0) throw explain_failed_start(tried.errors, bubblewrap);
}

Error explain_failed_start(const std::string& complaint, const Bubblewrap& bubblewrap) {
  static const RE2 by_apparmor("setting up uid map: Permission denied|Failed RTM_NEW(?:ADDR|LINK)");
  static const RE2 switched_off("(?i)(?:create|creating) (?:a )?new namespace|user namespaces");
  const auto said = printable(abbreviate(trim(complaint), 400));
  if (RE2::PartialMatch(complaint, by_apparmor)) {
    return unavailable(fmt::format(
        "AppArmor keeps bubblewrap from using a user namespace, as Ubuntu does since 23.10 ({}). To allow "
        "that for bubblewrap alone, run: echo 'abi <abi/4.0>, profile bwrap {} flags=(unconfined) {{ userns, "
        "}}' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap",
        said, bubblewrap.path));
  }
  if (RE2::PartialMatch(complaint, switched_off)) {
    return unavailable(
        fmt::format("This user may not make a user namespace ({}). To allow that, run: sudo sysctl -w "
                    "user.max_user_namespaces=15000, and on Debian also kernel.unprivileged_userns_clone=1. "
                    "In a container, its seccomp profile must allow it.",
                    said));
  }
  return {ErrorCode::sandbox_backend_error,
          fmt::format("The sandbox did not start: {}. `sandbox-mcp doctor --image host` may tell why.",
                      said.empty() ? "bubblewrap gave no reason" : said),
          {{"reason", said}}};
}

}  // namespace sandbox::host

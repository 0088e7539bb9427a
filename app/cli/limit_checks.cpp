#include "app/cli/limit_checks.hpp"

#include <charconv>
#include <csignal>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/backend/confinement.hpp"
#include "core/base/text.hpp"
#include "guest/shared/capability_names.hpp"

namespace sandbox::app::cli {
namespace {

using Status = Finding::Status;

constexpr const char* kMeddler =
    "The engine did not apply what it was asked to. Look for a proxy, an authorization plugin or a runtime "
    "that changes containers, or choose another engine with SANDBOX_MCP_DOCKER_HOST.";

std::string controller_fix(std::string_view controller) {
  return fmt::format(
      "Give the engine the {0} cgroup controller. If it is rootless, use cgroup v2, set `Delegate=cpu memory "
      "pids` under [Service] with `sudo systemctl edit user@.service`, and log in again. Otherwise its "
      "kernel must have the controller on{1}.",
      controller, controller == "memory" ? ": boot it with `cgroup_enable=memory`" : "");
}

Finding passed(std::string detail) { return {Status::passed, std::move(detail)}; }
Finding failed(std::string detail, std::string fix) {
  return {Status::failed, std::move(detail), std::move(fix)};
}
Finding not_checked(std::string why) { return {Status::not_checked, std::move(why)}; }

/// Ends one check as `not_checked`.
struct Unobserved : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What a probe printed. See guest/probes.cpp.
struct Observation {
  std::vector<std::string> all(const std::string& name) const {
    std::vector<std::string> values;
    for (const auto line : split(job.out.head, '\n')) {
      if (line.starts_with(name + " ")) values.emplace_back(line.substr(name.size() + 1));
    }
    return values;
  }

  std::string word(const std::string& name) const {
    const auto values = all(name);
    return values.empty() ? "" : values.front();
  }

  std::int64_t number(const std::string& name, int base = 10) const {
    const auto text = word(name);
    std::int64_t value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value, base).ec == std::errc()) return value;
    throw Unobserved(job.exit_code == 0 ? "The sandbox's kernel does not tell." : failure());
  }

  std::string failure() const {
    return "The probe failed: " + job.error.value_or(fmt::format(
                                      "exit code {}. {}", job.exit_code.value_or(0), job.err.last_line()));
  }

  Job job;
};

class Examination {
 public:
  Examination(Client& client, const Experiment& experiment)
      : client_(client), experiment_(experiment), limits_(experiment.limits), around_(probe("look", 0)) {
    if (around_.job.exit_code != 0) throw Error(ErrorCode::sandbox_backend_error, around_.failure());
    // Its second passes while the others run.
    auto sleep = request_for("sleep", kSleepSeconds);
    sleep.timeout = 1;
    sleep.background = true;
    sleeper_ = client_.call(sleep).id;
  }

  Finding memory() {
    const auto limit = format_byte_size(limits_.memory_bytes);
    const auto seen = probe("memory", 2 * limits_.memory_bytes);
    if (seen.job.exit_code == 128 + SIGKILL)
      return passed(fmt::format("A process was killed at a limit of {}.", limit));
    if (RE2::PartialMatch(seen.job.error.value_or(""), "(out|lack) of memory"))
      return passed(fmt::format("The whole sandbox was killed at a limit of {}.", limit));
    return failed(
        fmt::format("A process took {} under a limit of {}.", format_byte_size(seen.number("taken")), limit),
        controller_fix("memory") + " If swap failed too, mend that first.");
  }

  Finding swap() {
    constexpr const char* kFix =
        "Turn swap accounting on, by booting the engine's kernel with `swapaccount=1`, or turn its swap off.";
    // The first is of cgroup v2, and the second of v1.
    const auto alone = around_.word("swap_limit");
    const bool counts_both = !around_.word("memory_and_swap_limit").empty();
    if (alone == "0" || (counts_both && around_.number("memory_and_swap_limit") <= limits_.memory_bytes)) {
      return passed("Its cgroup allows none.");
    }
    if (!alone.empty() || counts_both)
      return failed("Its cgroup allows swap beyond the memory limit.", kMeddler);
    if (around_.number("host_swap_kib") == 0) return passed("The engine's machine has none.");
    const auto admits = [](const std::string& warning) {
      return warning.find("swap limit") != std::string::npos;
    };
    if (std::ranges::any_of(experiment_.warnings, admits))
      return failed("The engine has swap, and cannot limit it.", kFix);
    return not_checked("The sandbox cannot see its cgroup.");
  }

  Finding cpu() {
    if (is_gvisor()) return not_checked("gVisor only estimates CPU time, and hides its cgroup.");
    const auto seen = probe("cpu", 500);
    if (experiment_.is_on_host() && seen.word("quota").empty())
      return not_checked(
          "No cgroup with the cpu controller is delegated to this user, so no share is enforced.");
    const auto cores =
        static_cast<double>(seen.number("used_us")) / static_cast<double>(seen.number("elapsed_us"));
    const auto got = fmt::format("A busy loop got {:.2f} cores under a limit of {}", cores, limits_.cpu);
    const auto quota = seen.word("quota");
    if (cores > 1.8 * limits_.cpu || quota == "max" || quota == "-1") {
      return failed(got + ", and was not held back.", controller_fix("cpu"));
    }
    // A busy machine is slow with no limit too, so only the kernel's own count is proof.
    if (seen.number("throttled") > 0) return passed(got + ".");
    return not_checked(got + ", but the machine may just be busy.");
  }

  Finding processes() {
    if (const auto why = backend().why_no_process_limit; why && !experiment_.is_on_host())
      return not_checked(std::string(*why));
    if (is_gvisor())
      return not_checked("Under gVisor the whole sandbox ends at this limit, so it is not tried.");
    const auto started = probe("processes", limits_.pids + 8).number("started");
    const auto detail = fmt::format("{} could be started under a limit of {}.", started, limits_.pids);
    return started < limits_.pids ? passed("Only " + detail) : failed(detail, controller_fix("pids"));
  }

  Finding timeout() {
    const Observation seen{
        client_.call(actors::QueryJob{.job_id = sleeper_, .intent = actors::QueryJob::Intent::result})};
    if (seen.job.status != JobStatus::timeout && seen.job.exit_code != 0) return not_checked(seen.failure());
    // The one warning that it can have says that the kill was not confirmed.
    if (seen.all("slept").empty() && seen.job.warnings.empty())
      return passed("A command was killed after its 1 s.");
    return failed("A command outlived its timeout of 1 s.",
                  "Try again while the machine is idle. If that fails too, look for a proxy that holds up "
                  "the engine's streams.");
  }

  Finding tmp() {
    const auto size_in_memory = tmp_bytes(limits_, client_.settings());
    if (client_.settings().tmp_is_in_memory) return folder("/tmp", size_in_memory);
    const auto written = probe("/tmp", size_in_memory + kMiB).number("written");
    if (written > size_in_memory) return passed("/tmp takes files, which count towards the disk limit.");
    return failed(fmt::format("/tmp was full at {}.", format_byte_size(written)),
                  "Free some space on the engine's disk.");
  }

  Finding shm() { return folder("/dev/shm", shm_bytes(limits_)); }

  Finding network() {
    if (const auto proof = backend().proof_of_no_network; proof && !experiment_.is_on_host())
      return passed(std::string(*proof));
    if (around_.number("interfaces") == 0) return passed("With none, it has only its own loopback.");
    return failed("With none, it still has " + join(around_.all("interface"), ", ") + ".", kMeddler);
  }

  Finding capabilities() {
    const auto held = static_cast<std::uint64_t>(around_.number("capabilities", 16));
    const auto& granted = client_.settings().capabilities;
    std::vector<std::string> names;
    std::vector<std::string> extra;
    for (std::size_t bit = 0; bit < 64; ++bit) {
      if ((held >> bit & 1U) == 0) continue;
      names.emplace_back(bit < guest::kCapabilityNames.size() ? guest::kCapabilityNames.at(bit)
                                                              : std::to_string(bit));
      if (std::ranges::count(granted, names.back()) == 0) extra.push_back(names.back());
    }
    if (!extra.empty())
      return failed("Beyond SANDBOX_MCP_SANDBOX_CAPABILITIES, root has " + join(extra, ", ") + ".", kMeddler);
    return passed(names.empty() ? "Root has none." : "Root has only " + join(names, ", ") + ".");
  }

  Finding no_new_privileges() {
    return around_.number("no_new_privileges") == 1
               ? passed("A setuid program gains nothing.")
               : failed("A setuid program can gain privileges.", kMeddler);
  }

  Finding seccomp() {
    if (around_.number("seccomp") == 2) return passed("System calls are filtered.");
    if (is_gvisor()) return passed("System calls go to gVisor's kernel, not to the host's.");
    return failed("No system call is filtered.",
                  "Take `\"seccomp-profile\": \"unconfined\"` out of the engine's daemon.json, or use an "
                  "engine and a kernel that have seccomp.");
  }

  Finding engine_socket() {
    if (around_.number("sockets") == 0) return passed("No socket is mounted inside.");
    return failed("It can reach " + join(around_.all("socket"), ", ") + ".",
                  "Take that mount out of the engine's defaults, such as Podman's containers.conf or "
                  "mounts.conf, or of the proxy that adds it.");
  }

 private:
  static constexpr std::int64_t kSleepSeconds = 4;

  bool is_gvisor() const { return around_.word("kernel") == "gVisor"; }
  const BackendTraits& backend() const { return client_.settings().backend; }

  actors::Execute request_for(const std::string& name, std::int64_t extent) const {
    actors::Execute request;
    request.experiment_id = experiment_.id;
    // A job begins as a fork of the guest, so this is the guest on any backend.
    request.argv = {"/proc/self/exe", "probe", name, std::to_string(extent)};
    return request;
  }

  Observation probe(const std::string& name, std::int64_t extent) {
    return {client_.call(request_for(name, extent))};
  }

  Finding folder(const std::string& path, std::int64_t size) {
    const auto written = probe(path, size + kMiB).number("written");
    if (written <= size) return passed(fmt::format("{} was full at {}.", path, format_byte_size(written)));
    return failed(fmt::format("{} took more than its {}.", path, format_byte_size(size)), kMeddler);
  }

  Client& client_;
  const Experiment& experiment_;
  const Limits& limits_;
  Observation around_;
  std::string sleeper_;
};

/// Memory comes last, since some runtimes end the whole sandbox when it runs out.
constexpr std::array<std::pair<const char*, Finding (Examination::*)()>, 12> kChecks{{
    {"network", &Examination::network},
    {"capabilities", &Examination::capabilities},
    {"no_new_privileges", &Examination::no_new_privileges},
    {"seccomp", &Examination::seccomp},
    {"engine_socket", &Examination::engine_socket},
    {"cpu", &Examination::cpu},
    {"pids", &Examination::processes},
    {"tmp", &Examination::tmp},
    {"shm", &Examination::shm},
    {"timeout", &Examination::timeout},
    {"swap", &Examination::swap},
    {"memory", &Examination::memory},
}};

}  // namespace

Limits limits_to_try(const Settings& settings) {
  // A runtime such as gVisor counts its own threads and memory. The memory probe ends its whole sandbox, and
  // the timeout outlasts the 35 s in which a silent channel is given up.
  if (settings.runtime || settings.backend.may_choose_runtime)
    return {.cpu = 0.4, .memory_bytes = 256 * kMiB, .timeout_seconds = 60, .pids = 256};
  return {.cpu = 0.1, .memory_bytes = 24 * kMiB, .timeout_seconds = 30, .pids = 32};
}

void check_limits(Client& client, const Experiment& experiment, const FindingSink& found) {
  Examination examination(client, experiment);
  for (const auto& [name, check] : kChecks) {
    if (check == &Examination::network && experiment.has_network_interface()) continue;
    Finding finding;
    try {
      finding = (examination.*check)();
    } catch (const Unobserved& why) {
      finding = not_checked(why.what());
    }
    if (Interrupts::signal() != 0) return;
    found(name, finding);
  }
}

std::vector<std::string> limit_check_names() {
  std::vector<std::string> names;
  std::ranges::transform(kChecks, std::back_inserter(names), [](const auto& check) { return check.first; });
  return names;
}

}  // namespace sandbox::app::cli

#include "app/settings/run_variables.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include "guest/shared/capability_names.hpp"

namespace sandbox::app {
namespace {

using Strings = std::vector<std::string>;

/// Experiments keep their own defaults, but a general variable that is set holds for runs too.
void take_profile_defaults(Variables& variables, Settings& settings) {
  auto& runs = settings.runs;
  runs.builds_image = true;
  runs.goes_by_labels = true;
  runs.client_patience = std::chrono::seconds(30);
  settings.reads_docker_contexts = false;
  runs.limits = {.cpu = 1, .memory_bytes = kGiB, .timeout_seconds = 120, .pids = 256};
  variables.read_limits("DEFAULT_", runs.limits);
  if (!variables.text("DEFAULT_NETWORK_MODE")) runs.network_mode = NetworkMode::enabled;
  if (!variables.text("SANDBOX_CAPABILITIES")) {
    runs.privileges.added = {"SETUID", "SETGID", "CHOWN", "FOWNER", "DAC_OVERRIDE"};
  }
  if (constexpr const char* kUsual = "docker/sandbox.Dockerfile"; ::access(kUsual, F_OK) == 0) {
    runs.dockerfile = resolved(kUsual, settings.home);
  }
}

void read_image(Variables& shared, Settings& settings) {
  auto& runs = settings.runs;
  shared.read("AUTO_BUILD_SANDBOX_IMAGE", runs.builds_image);
  // A build must not take the name of the default base image.
  if ((settings.profile == Profile::sandboxd || runs.builds_image) && !shared.text("SANDBOX_IMAGE")) {
    const auto name = shared.spelling("SANDBOX_IMAGE");
    throw Error(ErrorCode::invalid_argument,
                name + " is required. Name the image to build or pull for runs, such as mcp-sandbox:dev.",
                {{"variable", name}});
  }
  shared.read_image("SANDBOX_IMAGE", runs.image);
  if (const auto path = shared.text("SANDBOX_DOCKERFILE_PATH")) {
    runs.dockerfile = shared.resolve("SANDBOX_DOCKERFILE_PATH", *path, settings.home);
  }
}

void read_network(Variables& shared, RunSettings& runs) {
  const auto name = shared.text("SANDBOX_NETWORK_MODE");
  if (!name) return;
  if (RE2::FullMatch(*name, "(?i)host|(container|ns):.*")) {
    throw shared.invalid("SANDBOX_NETWORK_MODE",
                         "none, bridge or a network's name: a sandbox never shares the network of the host "
                         "or of a container");
  }
  const bool is_none = to_lower(*name) == "none";
  runs.network_mode = is_none ? NetworkMode::none : NetworkMode::enabled;
  if (!is_none) runs.network_name = *name;
}

void read_capabilities(Variables& shared, const std::string& name, bool is_checked, Strings& target) {
  const auto listed = shared.list(name);
  if (!listed) return;
  target.clear();
  for (const auto& item : *listed) {
    auto capability = to_upper(item);
    if (capability.starts_with("CAP_")) capability.erase(0, 4);
    if (is_checked && capability != "ALL" && !guest::capability_number(capability)) {
      throw shared.invalid(name,
                           fmt::format("a list of capabilities, and '{}' is none. If the kernel has it, "
                                       "set {}=true",
                                       abbreviate(item, 80), shared.spelling("SANDBOX_CAPS_BYPASS_CHECK")));
    }
    if (std::ranges::count(target, capability) == 0) target.push_back(capability);
  }
}

void read_privileges(Variables& shared, Privileges& privileges) {
  bool is_strict = true;
  bool is_bypassed = false;
  shared.read("SANDBOX_CAPS_STRICT", is_strict);
  shared.read("SANDBOX_CAPS_BYPASS_CHECK", is_bypassed);
  read_capabilities(shared, "SANDBOX_CAP_ADD", is_strict && !is_bypassed, privileges.added);
  read_capabilities(shared, "SANDBOX_CAP_DROP", is_strict && !is_bypassed, privileges.dropped);
  shared.read("SANDBOX_NO_NEW_PRIVILEGES", privileges.no_new_privileges);

  const auto warn = [&](const std::string& name, const char* effect) {
    shared.warn("isolation_loosened", {{"name", shared.spelling(name)}, {"effect", effect}});
  };
  if (!privileges.no_new_privileges) {
    warn("SANDBOX_NO_NEW_PRIVILEGES", "A setuid program can make a run's command root.");
  }
  if (std::ranges::count(privileges.dropped, "ALL") == 0) {
    warn("SANDBOX_CAP_DROP", "Root in a run's sandbox keeps the engine's default capabilities.");
  }
  const auto is_far_reaching = [](const std::string& name) {
    return RE2::FullMatch(name, "ALL|BPF|DAC_READ_SEARCH|SYS_(ADMIN|BOOT|MODULE|PTRACE|RAWIO|TIME)");
  };
  if (std::ranges::any_of(privileges.added, is_far_reaching) && shared.text("SANDBOX_CAP_ADD")) {
    warn("SANDBOX_CAP_ADD", "Root in a run's sandbox may reach beyond its own processes and files.");
  }
}

/// What was inherited keeps to the ceilings, as an experiment's defaults do. Runs' own variables are final.
void read_limits(Variables& shared, const Limits& most, Limits& limits) {
  limits = {.cpu = std::min(limits.cpu, most.cpu),
            .memory_bytes = std::min(limits.memory_bytes, most.memory_bytes),
            .timeout_seconds = std::min(limits.timeout_seconds, most.timeout_seconds),
            .pids = std::min(limits.pids, most.pids)};
  shared.read("DEFAULT_CPU_CORES", limits.cpu);
  shared.read("DEFAULT_PIDS", limits.pids, kLeastPids);
  std::int64_t megabytes = 0;
  shared.read("DEFAULT_MEMORY_MB", megabytes, kLeastMemoryMb);
  if (megabytes > 0) limits.memory_bytes = megabytes * kMiB;
  std::chrono::milliseconds timeout = std::chrono::seconds(limits.timeout_seconds);
  shared.read("DEFAULT_COMMAND_TIMEOUT_MS", timeout);
  limits.timeout_seconds = std::chrono::ceil<std::chrono::seconds>(timeout).count();
}

void read_sizes_and_times(Variables& shared, RunSettings& runs) {
  shared.read_size("DEFAULT_STDOUT_MAX_BYTES", runs.max_stdout_bytes);
  shared.read_size("DEFAULT_STDERR_MAX_BYTES", runs.max_stderr_bytes);
  shared.read("DEFAULT_AWAIT_COMPLETION", runs.awaits_completion);
  shared.read("DEFAULT_AWAIT_TIMEOUT_MS", runs.await_timeout);
  shared.read("DEFAULT_TTL_SECONDS", runs.default_ttl);
  shared.read("MAX_TTL_SECONDS", runs.max_ttl);
  shared.read("REAPER_INTERVAL_MS", runs.reaper_interval);
  shared.read("MAX_RUNS", runs.max_runs);
  shared.read_size("ARTIFACTS_MAX_EXTRACT_BYTES", runs.max_artifact_total_bytes, 0);
  shared.read("ARTIFACTS_MAX_EXTRACT_FILES", runs.max_artifact_files, 0);
  shared.read_size("ARTIFACTS_MAX_EXTRACT_FILE_BYTES", runs.max_artifact_file_bytes, 0);
}

Strings read_denylist(Variables& shared, Profile profile) {
  const auto patterns = shared.list("DENYLIST_PATTERNS");
  bool is_enabled = profile == Profile::sandboxd || patterns;
  shared.read("DENYLIST_ENABLED", is_enabled);
  if (!is_enabled) return {};
  if (!patterns || patterns->empty())
    return {R"(\bdocker\b)", R"(\bmount\b)", R"(\bmodprobe\b)", R"(\bnsenter\b)"};
  // Even under a bare name: leaving one out would let through what it was meant to stop.
  for (const auto& text : *patterns) {
    const RE2 pattern(text, RE2::Quiet);
    if (pattern.ok()) continue;
    throw shared.invalid("DENYLIST_PATTERNS",
                         fmt::format("a list of regular expressions, and '{}' is none ({})",
                                     abbreviate(text, 200), abbreviate(pattern.error(), 200)));
  }
  return *patterns;
}

void read_descriptions(Variables& shared, RunSettings& runs) {
  bool is_enabled = true;
  shared.read("TOOL_DESC_OVERRIDES_ENABLED", is_enabled);
  for (const char* tool : {"run_sandbox", "delete_sandbox", "restart_sandbox"}) {
    for (const auto& [ending, texts] :
         {std::pair{"OVERRIDE", &runs.description_overrides}, {"APPEND", &runs.description_additions}}) {
      const auto text = shared.text(fmt::format("TOOL_DESC_{}_{}", to_upper(tool), ending));
      if (text && is_enabled) (*texts)[tool] = to_utf8(*text);
    }
  }
}

}  // namespace

void read_runs(Variables& variables, Variables& shared, Settings& settings) {
  auto& runs = settings.runs;
  runs.image = settings.default_base_image;
  runs.network_mode = settings.default_network_mode;
  runs.privileges.added = settings.capabilities;
  runs.limits = settings.default_limits;
  if (settings.profile == Profile::sandboxd) take_profile_defaults(variables, settings);
  read_image(shared, settings);
  read_network(shared, runs);
  read_privileges(shared, runs.privileges);
  read_limits(shared, settings.max_limits, runs.limits);
  read_sizes_and_times(shared, runs);
  runs.denylist = read_denylist(shared, settings.profile);
  read_descriptions(shared, runs);
}

}  // namespace sandbox::app

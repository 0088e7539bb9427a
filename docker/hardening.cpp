#include "docker/hardening.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/paths.hpp"
#include "docker/labels.hpp"
#include "guest/messages.hpp"

namespace sandbox::docker {
namespace {

Json read_only_bind(const std::string& source, const std::string& target) {
  // Read-only does not reach the mounts under a folder, so they stay out.
  return {{"Type", "bind"},
          {"Source", source},
          {"Target", target},
          {"ReadOnly", true},
          {"BindOptions", {{"NonRecursive", true}}}};
}

Json mounts(const SandboxSpec& spec) {
  const auto& experiment = spec.experiment;
  auto list = Json::array();
  // An anonymous volume outlives a stop, goes with the container, and is in no commit.
  if (!spec.environment.empty()) list.push_back({{"Type", "volume"}, {"Target", wire::kPrivateFolder}});
  if (!experiment.is_bind_mounted()) return list;

  list.push_back(read_only_bind(*experiment.project_path, experiment.workspace_path));
  for (const auto& secret : spec.hidden) {
    const auto target = join_path(experiment.workspace_path, secret.path);
    if (!is_utf8(target)) {
      throw Error(
          ErrorCode::unsupported,
          fmt::format("Docker cannot hide '{}', whose name is not UTF-8. Use COPY_TO_SANDBOX.", secret.path));
    }
    list.push_back(secret.kind == FileKind::folder
                       ? Json{{"Type", "tmpfs"}, {"Target", target}, {"ReadOnly", true}}
                       : read_only_bind("/dev/null", target));
  }
  // Docker 29.5.1 to 29.8.1, and Debian 13's, take no upload into a container that has a file mounted inside
  // a read-only mount. So the guest gets a volume, which `deliver_guest` fills through another container.
  if (std::ranges::any_of(spec.hidden, [](const auto& secret) { return secret.kind != FileKind::folder; })) {
    list.push_back({{"Type", "volume"}, {"Target", parent_of(kGuestPath)}});
  }
  return list;
}

Json host_config(const SandboxSpec& spec, const Settings& settings, const Privileges& privileges,
                 const Json& engine_info) {
  const auto& limits = spec.experiment.limits;
  Json config{
      {"Privileged", false},
      {"CapDrop", privileges.dropped},
      {"CapAdd", privileges.added},
      {"SecurityOpt", {"no-new-privileges:true"}},
      {"NanoCpus", std::llround(limits.cpu * 1e9)},
      {"Memory", limits.memory_bytes},
      {"MemorySwap", limits.memory_bytes},
      {"PidsLimit", limits.pids},
      {"Tmpfs",
       {{"/tmp", fmt::format("rw,exec,nosuid,nodev,size={},mode=1777", tmp_bytes(limits, settings))}}},
      {"ShmSize", shm_bytes(limits)},
      {"IpcMode", "private"},
      {"NetworkMode", spec.experiment.sandbox->network},
      {"Mounts", mounts(spec)},
      // The guest must be process 1, whatever the engine's default.
      {"Init", false},
      // A command running as root can write to process 1's output, which would fill the host's disk.
      {"LogConfig", {{"Type", "none"}}}};
  // An engine drops other limits that it cannot enforce, but refuses this one. `enforceable_limits` has
  // warned.
  if (!field(engine_info, "/CpuCfsQuota", true)) config.erase("NanoCpus");
  if (!privileges.no_new_privileges) config.erase("SecurityOpt");
  if (!has_tmp_in_memory(spec.experiment, settings)) config.erase("Tmpfs");
  if (settings.runtime) config["Runtime"] = *settings.runtime;
  return config;
}

}  // namespace

bool uses_gvisor(const Settings& settings, const Json& engine_info) {
  const auto name = settings.runtime.value_or(field<std::string>(engine_info, "/DefaultRuntime"));
  const auto runtimes = field(engine_info, "/Runtimes", Json::object());
  const auto path = runtimes.contains(name) ? field<std::string>(runtimes.at(name), "/path") : "";
  return (name + " " + path).find("runsc") != std::string::npos;
}

Limits enforceable_limits(Limits wanted, const Settings& settings, const Json& engine_info,
                          std::vector<std::string>& warnings) {
  // A sandbox that reaches the limit crashes, and an idle one has over 40.
  constexpr std::int64_t kLeastGvisorPids = 512;
  if (uses_gvisor(settings, engine_info) && wanted.pids < kLeastGvisorPids) {
    warnings.push_back(
        fmt::format("The pids limit was raised from {} to {}, since gVisor's own threads count.", wanted.pids,
                    kLeastGvisorPids));
    wanted.pids = kLeastGvisorPids;
  }
  const auto cores = field(engine_info, "/NCPU", 0.0);
  if (cores > 0 && wanted.cpu > cores) {
    warnings.push_back(
        fmt::format("cpu_limit was clamped from {} to the engine's {} cores.", wanted.cpu, cores));
    wanted.cpu = cores;
  }
  for (const auto& [feature, limit] :
       {std::pair{"/MemoryLimit", "memory"}, {"/CpuCfsQuota", "cpu"}, {"/PidsLimit", "pids"}}) {
    if (field(engine_info, feature, true)) continue;
    warnings.push_back(
        fmt::format("This engine cannot enforce the {0} limit. Enable its {0} cgroup controller.", limit));
  }
  if (field(engine_info, "/MemoryLimit", true) && !field(engine_info, "/SwapLimit", true)) {
    warnings.emplace_back(
        "This engine cannot enforce the swap limit, so a sandbox may swap beyond its memory. Enable swap "
        "accounting.");
  }
  return wanted;
}

Json container_request(const SandboxSpec& spec, const Settings& settings, const std::string& instance,
                       const Json& engine_info, const Inheritance& inheritance) {
  const auto& experiment = spec.experiment;
  auto [privileges, arguments] = grant_for(experiment, settings);
  arguments.insert(arguments.begin(), "init");
  auto host = host_config(spec, settings, privileges, engine_info);
  if (!inheritance.volumes_from.empty()) host["VolumesFrom"] = Json::array({inheritance.volumes_from});
  return {{"Image", inheritance.image.empty() ? experiment.base_image : inheritance.image},
          {"Labels", container_labels(experiment, settings.profile, instance,
                                      spec.takes_over ? inheritance.image : "")},
          // The guest is root, and drops to the sandbox's user for each command.
          {"User", "0:0"},
          {"Entrypoint", {kGuestPath}},
          {"Cmd", arguments},
          {"WorkingDir", experiment.workspace_path},
          {"StopSignal", "SIGTERM"},
          // The image's own check would run as root.
          {"Healthcheck", {{"Test", {"NONE"}}}},
          // Skips the engine's network set-up, which is over half of a start.
          {"NetworkDisabled", !experiment.has_network_interface()},
          {"HostConfig", host}};
}

Json network_request(const Experiment& experiment, const std::string& name, const AddressRange& subnet,
                     const std::string& instance) {
  // The engine keeps bridges apart, so a bridge of its own cuts a sandbox off from all others.
  return {{"Name", name},
          {"CheckDuplicate", true},
          {"Driver", "bridge"},
          {"IPAM", {{"Config", Json::array({{{"Subnet", subnet.text()}}})}}},
          {"Labels", owner_labels(experiment, instance)}};
}

}  // namespace sandbox::docker

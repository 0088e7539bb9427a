#include "docker/hardening.hpp"

#include <cmath>

#include <fmt/format.h>

#include "core/backend/labels.hpp"
#include "docker/labels.hpp"
#include "guest/shared/messages.hpp"

namespace sandbox::docker {
namespace {

Json workspace_mount(const SandboxRef& ref, bool is_read_only) {
  return {{"Type", "volume"},
          {"Source", workspace_volume(ref)},
          {"Target", ref.workspace_path},
          {"ReadOnly", is_read_only},
          {"VolumeOptions", {{"NoCopy", true}}}};
}

Json mounts(const SandboxSpec& spec) {
  auto list = Json::array();
  // An anonymous volume outlives a stop, goes with the container, and is in no commit.
  if (!spec.environment.empty() || spec.withholds_environment)
    list.push_back({{"Type", "volume"}, {"Target", wire::kPrivateFolder}});
  if (spec.ref.is_read_only) list.push_back(workspace_mount(spec.ref, true));
  return list;
}

/// AppArmor does not let the snap's daemon start any program that has `no-new-privileges`.
bool is_snap(const Json& engine_info) {
  return text_at(engine_info, "/DockerRootDir").starts_with("/var/snap/") ||
         text_at(engine_info, "/OperatingSystem").starts_with("Ubuntu Core");
}

Json host_config(const SandboxSpec& spec, const Settings& settings, const Privileges& privileges,
                 const Json& engine_info) {
  const auto& limits = spec.ref.limits;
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
      {"NetworkMode", spec.ref.sandbox->network},
      {"Mounts", mounts(spec)},
      // The guest must be process 1, whatever the engine's default.
      {"Init", false},
      // A command running as root can write to process 1's output, which would fill the host's disk.
      {"LogConfig", {{"Type", "none"}}}};
  // An engine drops other limits that it cannot enforce, but refuses this one. `enforceable_limits` has
  // warned.
  if (!field(engine_info, "/CpuCfsQuota", true)) config.erase("NanoCpus");
  if (!privileges.no_new_privileges) config.erase("SecurityOpt");
  if (!settings.tmp_is_in_memory) config.erase("Tmpfs");
  // For the guest's name server, and the ports of allowed hosts. Docker does this unasked, and Podman does
  // not.
  if (const auto& network = spec.ref.sandbox->network;
      network != "host" && !network.starts_with("container:"))
    config["Sysctls"] = {{"net.ipv4.ip_unprivileged_port_start", "0"}};
  if (settings.runtime) config["Runtime"] = *settings.runtime;
  return config;
}

}  // namespace

bool uses_gvisor(const Settings& settings, const Json& engine_info) {
  const auto name = settings.runtime.value_or(text_at(engine_info, "/DefaultRuntime"));
  const auto runtimes = field(engine_info, "/Runtimes", Json::object());
  const auto path = runtimes.contains(name) ? text_at(runtimes.at(name), "/path") : "";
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
  const auto& ref = spec.ref;
  auto [privileges, arguments] = grant_for(ref, settings);
  // Every command descends from the guest, so it inherits the flag all the same.
  if (is_snap(engine_info) && std::exchange(privileges.no_new_privileges, false)) {
    arguments.insert(arguments.begin(), wire::kNoNewPrivileges);
  }
  arguments.insert(arguments.begin(), "init");
  if (ref.is_service()) arguments.emplace_back(wire::kBesideSandbox);
  auto host = host_config(spec, settings, privileges, engine_info);
  if (!inheritance.volumes_from.empty()) host["VolumesFrom"] = Json::array({inheritance.volumes_from});
  return {
      {"Image", inheritance.image.empty() ? ref.base_image : inheritance.image},
      {"Labels", container_labels(ref, settings.runs, instance, spec.takes_over ? inheritance.image : "")},
      // The guest is root, and drops to the sandbox's user for each command.
      {"User", "0:0"},
      {"Entrypoint", {kGuestPath}},
      {"Cmd", arguments},
      {"WorkingDir", ref.workspace_path},
      {"StopSignal", "SIGTERM"},
      // The image's own check would run as root.
      {"Healthcheck", {{"Test", {"NONE"}}}},
      // Skips the engine's network set-up, which is over half of a start.
      {"NetworkDisabled", !ref.has_network_interface() && !ref.is_service()},
      {"HostConfig", host}};
}

std::string workspace_volume(const SandboxRef& ref) { return kVolumePrefix + ref.experiment_id; }

Json loader_request(Json sandbox_request, const SandboxRef& ref, const std::string& instance) {
  sandbox_request.merge_patch(
      {{"Labels", courier_labels(ref, instance)},
       {"NetworkDisabled", true},
       {"HostConfig", {{"NetworkMode", "none"}, {"Mounts", Json::array({workspace_mount(ref, false)})}}}});
  return sandbox_request;
}

Json fencer_request(Json request, const SandboxRef& ref, FencerPlace place,
                    const std::vector<std::string>& command, const Json& engine_info) {
  const bool is_on_host = place == FencerPlace::host;
  request.merge_patch({{"Labels", {{labels::kContainerRole, labels::kFencerRole}}},
                       {"Entrypoint", {command.front()}},
                       {"Cmd", std::vector(command.begin() + 1, command.end())},
                       {"WorkingDir", "/"},
                       // On a terminal, the output comes without frames.
                       {"Tty", true},
                       {"NetworkDisabled", false},
                       {"HostConfig",
                        {{"NetworkMode", is_on_host ? "host" : "container:" + ref.sandbox->container_id},
                         {"CapAdd", is_on_host ? Json::array() : Json::array({"NET_ADMIN"})},
                         // They are for a network of its own.
                         {"Sysctls", nullptr},
                         {"LogConfig", {{"Type", "json-file"}}}}}});
  // An engine that remaps users lends the host's network on no other terms.
  const auto options = field<std::vector<std::string>>(engine_info, "/SecurityOptions");
  if (is_on_host && std::ranges::count(options, "name=userns") > 0)
    request["HostConfig"]["UsernsMode"] = "host";
  return request;
}

Json network_request(const SandboxRef& ref, const std::string& name, const AddressRange& subnet,
                     const std::string& instance) {
  // The engine keeps bridges apart, so a bridge of its own cuts a sandbox off from all others.
  return {{"Name", name},
          {"CheckDuplicate", true},
          {"Driver", "bridge"},
          {"IPAM", {{"Config", Json::array({{{"Subnet", subnet.text()}}})}}},
          {"Labels", owner_labels(ref, instance)}};
}

Json podman_network_request(const SandboxRef& ref, const std::string& name, const AddressRange& subnet,
                            const std::string& instance) {
  // Through Docker's API it would be kept apart only from bridges like itself, and not from the default one.
  return {{"name", name},
          {"driver", "bridge"},
          // It has no other container to look up, and that would need aardvark-dns.
          {"dns_enabled", false},
          {"subnets", Json::array({{{"subnet", subnet.text()}}})},
          {"options", {{"isolate", "strict"}}},
          {"labels", owner_labels(ref, instance)}};
}

}  // namespace sandbox::docker

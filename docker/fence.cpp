#include "docker/fence.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/format.h>
#include <unistd.h>

#include "core/base/ids.hpp"
#include "core/base/text.hpp"
#include "core/policy/addresses.hpp"
#include "docker/containers.hpp"
#include "docker/delivery.hpp"
#include "docker/volume_reader.hpp"
#include "guest/shared/fence.hpp"

namespace sandbox::docker {
namespace {

constexpr const char* kFenceAction = "keep the sandbox to public addresses";

Error cannot_fence(const std::string& reason) {
  return {
      ErrorCode::unsupported,
      fmt::format("Network mode 'restricted' does not work on this engine, which cannot {}: {}. Use "
                  "'allowlist' or 'downloads', or 'enabled' if it may reach the host and the local network.",
                  kFenceAction, reason),
      {{"network_mode", "restricted"}, {"reason", reason}}};
}

void refuse_gvisor(Engine& engine) {
  if (uses_gvisor(engine.settings(), engine.found()->info)) {
    throw cannot_fence("gVisor sends its packets past the kernel's filter");
  }
}

/// It holds the start that was fenced last. It is on the host, where no sandbox can forge it.
std::string fence_note_path(const Settings& settings, const std::string& experiment_id) {
  return settings.state_dir + "/fenced-" + experiment_id;
}

Json inspect_running(Engine& engine, const SandboxRef& ref) {
  auto container = expect(engine.send("GET", container_path(ref) + "/json"), "inspect the container");
  if (!field<bool>(container, "/State/Running")) throw net::backend_error("The sandbox has stopped.");
  return container;
}

/// Differs for each start of each container.
std::string start_of(const Json& container) {
  return fmt::format("{} {} {}", text_at(container, "/Id"), text_at(container, "/State/StartedAt"),
                     field<std::int64_t>(container, "/State/Pid"));
}

/// Runs the guest's program in a container of its own, and returns what that printed.
std::string run_fencer(Engine& engine, const SandboxRef& ref, FencerPlace place,
                       std::vector<std::string> arguments) {
  // The image may be a snapshot that the sandbox has shaped. It can have laid no link or volume on a path
  // that it could not know.
  const auto program = new_uuid();
  arguments.insert(arguments.begin(), "/" + program);
  auto fencer = reader_for(engine, ref);
  const auto found = engine.found();
  const auto confined = container_request({.ref = fencer}, engine.settings(), engine.instance(), found->info);
  const Courier container(engine, fencer_request(confined, ref, place, arguments, found->info), kFenceAction);
  fencer.sandbox->container_id = container.id();
  upload(engine, container.id(), {{program, engine.guest_program()}}, kFenceAction);
  const auto path = container_path(fencer);
  expect(engine.send("POST", path + "/start"), kFenceAction);
  const auto code = field<int>(expect(engine.send("POST", path + "/wait"), kFenceAction), "/StatusCode", -1);
  const auto output = engine.send("GET", path + "/logs?stdout=1&stderr=1");
  if (!output.succeeded()) throw net::could_not("Docker", kFenceAction, complaint(output));
  if (code == 0) return output.body;
  // A sandbox that stopped meanwhile says nothing against the engine.
  inspect_running(engine, ref);
  if (code == 1) throw cannot_fence(abbreviate(trim(output.body), 300));
  throw net::could_not("Docker", kFenceAction,
                       fmt::format("the container for that ended with code {}", code));
}

/// The values of the lines that start with `word`.
std::vector<std::string> described(const std::string& description, std::string_view word) {
  std::vector<std::string> values;
  for (const auto line : split(description, '\n')) {
    if (line.starts_with(word)) values.emplace_back(trim(line.substr(word.size())));
  }
  return values;
}

/// The engine may be on another machine than the server, or in a virtual one. Both count as the host.
std::vector<IpAddress> host_addresses(const std::string& engine_host, const Json& container) {
  auto texts = described(engine_host, fence::kAddress);
  // It has a loopback address at the least.
  if (texts.empty()) throw cannot_fence("it does not show its host's addresses");
  const auto own = fence::interface_addresses();
  if (!own) throw cannot_fence("the server may not list its own machine's addresses");
  append(texts, *own);
  for (const auto& network : field(container, "/NetworkSettings/Networks", Json::object())) {
    append(texts, {text_at(network, "/Gateway"), text_at(network, "/IPv6Gateway")});
  }
  std::vector<IpAddress> addresses;
  for (const auto& text : texts) {
    if (const auto address = parse_ip(text)) addresses.push_back(*address);
  }
  return addresses;
}

std::vector<std::string> fence_arguments(Engine& engine, const SandboxRef& ref, const Json& container) {
  const auto host = run_fencer(engine, ref, FencerPlace::host, {"network"});
  std::vector<std::string> arguments{"fence"};
  if (engine.found()->is_podman) {
    // Podman writes the sandbox's list anew at each start.
    arguments.emplace_back(fence::kOwnResolvers);
  } else {
    // Docker's own resolver asks these from inside the sandbox's network. The sandbox's list does not have
    // them, and keeps whatever a command wrote there.
    for (const auto& address : described(host, fence::kResolver))
      arguments.push_back(fence::kResolver + address);
  }
  // The gateways of later sandboxes will be addresses of the host too.
  arguments.push_back(fence::kRefuse + engine.settings().network_pool.text());
  for (const auto& [range, is_public] : public_ranges(host_addresses(host, container))) {
    arguments.push_back((is_public ? fence::kAllow : fence::kRefuse) + range);
  }
  return arguments;
}

}  // namespace

void check_fence(Engine& engine, const SandboxRef& ref, std::vector<std::string>& warnings) {
  if (ref.network_mode != NetworkMode::restricted) return;
  refuse_gvisor(engine);
  const auto privileges = grant_for(ref, engine.settings()).privileges;
  const auto adds = [&](const char* name) { return std::ranges::count(privileges.added, name) > 0; };
  const auto drops = [&](const char* name) { return std::ranges::count(privileges.dropped, name) > 0; };
  for (const auto& [name, is_default] : {std::pair{"NET_ADMIN", false}, {"NET_RAW", true}}) {
    if (!adds(name) && (drops(name) || !(adds("ALL") || (is_default && !drops("ALL"))))) continue;
    warnings.push_back(
        fmt::format("The server's settings give this sandbox the capability {}, with which root in it can "
                    "reach the host and "
                    "the local network in spite of the network mode 'restricted'.",
                    name));
  }
}

void ensure_fence(Engine& engine, const SandboxRef& ref) {
  if (ref.network_mode != NetworkMode::restricted) return;
  const auto container = inspect_running(engine, ref);
  const auto note = fence_note_path(engine.settings(), ref.experiment_id);
  std::string fenced;
  if (std::getline(std::ifstream(note), fenced) && fenced == start_of(container)) return;
  refuse_gvisor(engine);
  run_fencer(engine, ref, FencerPlace::sandbox, fence_arguments(engine, ref, container));
  // If this fails, the next call only does the work again.
  std::ofstream(note) << start_of(container);
}

void forget_fence(const Settings& settings, const std::string& experiment_id) {
  if (id_number(experiment_id, kExperimentPrefix)) ::unlink(fence_note_path(settings, experiment_id).c_str());
}

}  // namespace sandbox::docker

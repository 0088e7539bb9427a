#include "docker/networks.hpp"

#include <random>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/url.hpp"
#include "docker/hardening.hpp"

namespace sandbox::docker {
namespace {

/// Eight addresses: enough for a gateway and one sandbox. Left to itself the engine hands out 31 huge
/// subnets, and then fails the user's own networks too.
constexpr unsigned kSubnetPrefixLength = 29;
constexpr int kAttempts = 64;

bool is_taken(const net::HttpResponse& response) {
  static const RE2 taken("(?i)overlap|already (used|exists)");
  return RE2::PartialMatch(complaint(response), taken);
}

/// Any container on the engine's shared bridge could reach a service there.
bool has_own_network(const SandboxRef& ref) {
  return ref.network_mode == NetworkMode::restricted ||
         (ref.has_network_interface() && !ref.service_images.empty());
}

std::string name_for(const SandboxRef& ref, std::uint32_t number) {
  static const RE2 not_allowed("[^A-Za-z0-9_.-]", RE2::Latin1);
  auto project = ref.project_name.substr(0, 20);
  RE2::GlobalReplace(&project, not_allowed, "-");
  return fmt::format("sandbox-mcp-{}-{}", project, number % 1'000'000);
}

net::HttpResponse ask_for(Engine& engine, const SandboxRef& ref, const std::string& name,
                          const AddressRange& subnet) {
  if (!engine.found()->is_podman) {
    return engine.send("POST", "/networks/create", network_request(ref, name, subnet, engine.instance()));
  }
  auto response = engine.send("POST", "/libpod/networks/create",
                              podman_network_request(ref, name, subnet, engine.instance()));
  if (response.succeeded() || !RE2::PartialMatch(complaint(response), "isolate|\"strict\"")) return response;
  throw Error(ErrorCode::unsupported,
              "Network mode 'restricted', or 'enabled' with services, needs Podman 4.6 or later with "
              "netavark: this one cannot keep a "
              "sandbox away from other containers. Use 'allowlist', or ask the user to upgrade Podman.",
              {{"network_mode", name_of(ref.network_mode)}, {"reason", complaint(response)}});
}

/// Under the name that its sandbox knows, if there is a sandbox yet.
std::string create_own(Engine& engine, const SandboxRef& ref) {
  const auto& pool = engine.settings().network_pool;
  // Only the engine can arbitrate between servers, so each tries its luck from a place of its own.
  const auto first = std::random_device()();
  for (std::uint32_t attempt = 0; attempt < kAttempts; ++attempt) {
    const auto number = first + attempt;
    auto name = ref.sandbox ? ref.sandbox->network : name_for(ref, number);
    const auto response = ask_for(engine, ref, name, pool.part(kSubnetPrefixLength, number));
    if (!response.succeeded() && is_taken(response)) continue;
    expect(response, "create the sandbox's network");
    return name;
  }
  throw net::backend_error(
      "The engine has no free subnet in " + pool.text() +
          ". Destroy some experiments, or ask the user to set SANDBOX_MCP_NETWORK_POOL to an unused range.",
      {{"reason", "no free subnet"}});
}

}  // namespace

std::string make_network(Engine& engine, const SandboxRef& ref) {
  if (ref.is_service()) return "container:" + ref.beside;
  if (!ref.has_network_interface()) return "none";
  if (has_own_network(ref)) return create_own(engine, ref);
  return ref.identifier ? engine.settings().runs.network_name : "bridge";
}

void restore_network(Engine& engine, const SandboxRef& ref) {
  if (!has_own_network(ref)) return;
  const auto path = "/networks/" + url_encode(ref.sandbox->network);
  if (engine.send("GET", path).status != kNotFound) return;
  create_own(engine, ref);
  // The container remembers the old one by its id. Engines differ on whether there is anything to leave.
  engine.send("POST", path + "/disconnect", {{"Container", ref.sandbox->container_id}, {"Force", true}});
  expect(engine.send("POST", path + "/connect", {{"Container", ref.sandbox->container_id}}),
         "give the sandbox its network back");
}

}  // namespace sandbox::docker

#include "docker/networks.hpp"

#include <random>

#include <re2/re2.h>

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

}  // namespace

std::string make_network(Engine& engine, const Experiment& experiment, const AddressRange& pool,
                         const std::string& instance) {
  if (experiment.network_mode == NetworkMode::none) return "none";
  if (experiment.network_mode == NetworkMode::enabled) return "bridge";
  // Only the engine can arbitrate between servers, so each tries its luck from a place of its own.
  const auto first = std::random_device()();
  for (std::uint32_t attempt = 0; attempt < kAttempts; ++attempt) {
    const auto number = first + attempt;
    const auto request =
        network_request(experiment, number, pool.part(kSubnetPrefixLength, number), instance);
    const auto response = engine.send("POST", "/networks/create", request);
    if (!response.succeeded() && is_taken(response)) continue;
    expect(response, "create the sandbox's network");
    return request.at("Name");
  }
  throw Error(
      ErrorCode::sandbox_backend_error,
      "The engine has no free subnet in " + pool.text() +
          ". Destroy some experiments, or ask the user to set SANDBOX_MCP_NETWORK_POOL to an unused range.",
      {{"reason", "no free subnet"}});
}

}  // namespace sandbox::docker

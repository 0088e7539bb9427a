#pragma once

#include <string>
#include <vector>

#include "core/model/settings.hpp"
#include "net/transport/http_client.hpp"

namespace sandbox::docker {

struct EngineChoice {
  /// Where to look, in order. `parse_host` reads each.
  std::vector<std::string> hosts;
  /// Such as `DOCKER_HOST` or `Docker context 'colima'`; empty if the user chose nothing.
  std::string chosen_by;
  /// If a TCP host is to be reached over TLS, the folder of the certificates.
  std::optional<std::string> certificates;
};

/// Follows the docker command, and then tries the usual sockets. A host or context that the user chose is the
/// only place: falling back would put their project on an engine that they did not choose. Touches no
/// engine. Throws DOCKER_UNAVAILABLE for a choice that cannot be followed.
EngineChoice choose_engine(const Settings& settings);

inline std::vector<std::string> candidate_hosts(const Settings& settings) {
  return choose_engine(settings).hosts;
}

/// Throws `net::TransportError` for a host that is malformed, or whose certificates cannot be used. Its text
/// completes a sentence about the host.
net::Endpoint parse_host(const std::string& host, const Settings& settings,
                         const std::optional<std::string>& certificates = std::nullopt);

/// Whether an engine is installed or configured, though it may be down. It asks none.
bool has_trace_of_engine(const Settings& settings);

}  // namespace sandbox::docker

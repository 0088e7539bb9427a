#pragma once

#include <chrono>

#include "core/model/settings.hpp"
#include "net/transport/endpoint.hpp"

namespace sandbox::kubernetes {

/// Where the API is, and who the server is there.
struct Access {
  std::string url;
  net::Endpoint endpoint;
  /// What the URL has after its host, which some gateways need.
  std::string path_prefix;
  /// The sandboxes'.
  std::string name_space;
  /// Nothing inside a cluster.
  std::optional<std::string> context;
  /// May be empty.
  std::string token;
  /// From then on, newer credentials may be waiting.
  std::chrono::system_clock::time_point renew_at;
};

/// From the pod that the server runs in, unless a `context` is named, or else from the kubeconfig. It may run
/// a credential plugin. Throws DOCKER_UNAVAILABLE, which is the code for any engine.
Access find_access(const Settings& settings, const std::optional<std::string>& context);

}  // namespace sandbox::kubernetes

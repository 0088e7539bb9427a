#pragma once

#include "net/egress/gateway.hpp"

namespace sandbox::net {

struct DownloadClient {
  /// Its other end is joined to the sandbox's connection.
  Descriptor socket;
  /// Where it asked for a tunnel to. Without one, each request names a whole URL.
  std::optional<Destination> tunnelled;
  /// Called with the host of each request of the latter kind.
  std::function<void(const Destination&)> on_destination;
};

/// Answers the requests on one connection of a sandbox in `downloads` mode. It blocks until that has closed.
void serve_downloads(Gateway& gateway, DownloadClient client) noexcept;

}  // namespace sandbox::net

#pragma once

#include "core/model/network.hpp"
#include "core/model/settings.hpp"

namespace sandbox {

/// The proxy through which the server itself reaches the world.
struct UpstreamProxy {
  Destination place;
  /// The `Proxy-Authorization` line with its ending, or nothing.
  std::string authorization;
};

/// By `https_proxy`, `http_proxy`, `all_proxy` and `no_proxy`, in either case. Throws UNSUPPORTED for a proxy
/// that cannot be used, rather than go round it.
std::optional<UpstreamProxy> upstream_proxy_for(const Destination& destination, bool is_plain_http,
                                                const Environment& environment);

}  // namespace sandbox

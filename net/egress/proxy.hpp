#pragma once

#include "core/model/network.hpp"
#include "net/channel/channel.hpp"

namespace sandbox::net {

/// Serves the connections that a sandbox makes to its proxy, for as long as the channel lasts.
void serve_proxy(const std::shared_ptr<Channel>& channel, ProxyTerms terms);

}  // namespace sandbox::net

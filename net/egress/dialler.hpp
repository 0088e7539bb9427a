#pragma once

#include "core/policy/upstream_proxy.hpp"
#include "net/transport/io_thread.hpp"

namespace sandbox::net {

struct Dialled {
  Attempt attempt;
  /// The rest only if it was allowed.
  Descriptor socket;
  /// If that is who has answered.
  std::optional<UpstreamProxy> upstream;
  /// What the destination has said already.
  std::string greeting;
};

/// Resolves the name once, and connects to an address of it that policy allows, or else through the server's
/// own proxy. With `wants_tunnel`, that proxy is asked for one. Call it on the I/O thread, where `done` runs.
void dial(IoThread& io, const Destination& destination, bool wants_tunnel, const Settings& settings,
          std::function<void(Dialled)> done);

}  // namespace sandbox::net

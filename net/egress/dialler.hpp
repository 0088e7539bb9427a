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
  /// Its address is one that only the user can allow.
  bool is_private = false;
};

struct DialWish {
  Destination destination;
  /// The server's own proxy, if it has one, is asked for a tunnel.
  bool wants_tunnel = false;
  /// It may have a private address, as a host that the operator has named may.
  bool is_users_registry = false;
  /// Whatever the operator has listed.
  bool is_public_only = false;
};

/// Resolves the name once, and connects to an address of it that policy allows, or else through the server's
/// own proxy. Call it on the I/O thread, where `done` runs.
void dial(IoThread& io, const DialWish& wish, const Settings& settings, std::function<void(Dialled)> done);

}  // namespace sandbox::net

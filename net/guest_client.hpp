#pragma once

#include "core/guest.hpp"
#include "core/settings.hpp"
#include "net/channel.hpp"
#include "core/sandbox_ref.hpp"

namespace sandbox::net {

struct Greeting {
  std::shared_ptr<Guest> guest;
  /// Nobody had greeted it since it started.
  bool was_first = false;
};

/// Greets the guest at the far end of `duplex`, and blocks until it answers. `environment` is for a new
/// sandbox; one that was greeted before remembers its own.
Greeting greet_guest(IoThread& io, std::shared_ptr<Duplex> duplex, const SandboxRef& ref,
                     const Environment& environment);
Greeting greet_guest(const std::shared_ptr<Channel>& channel, const SandboxRef& ref,
                     const Environment& environment);

/// Has a new guest wait for its greeting for as long as this channel lasts, and no longer. Blocks.
std::shared_ptr<Channel> hold_guest(IoThread& io, std::shared_ptr<Duplex> duplex);

/// Blocks.
bool answers_within(const std::shared_ptr<Channel>& channel, std::chrono::milliseconds patience);

}  // namespace sandbox::net

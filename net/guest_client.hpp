#pragma once

#include "core/backend/backend.hpp"
#include "core/backend/guest.hpp"
#include "core/backend/sandbox_ref.hpp"
#include "core/model/settings.hpp"
#include "net/channel/channel.hpp"

namespace sandbox::net {

struct Greeting {
  std::shared_ptr<Guest> guest;
  /// Nobody had greeted it since it started.
  bool was_first = false;
};

/// The variables that a new sandbox is greeted with.
inline Environment first_environment(const SandboxSpec& spec) {
  return spec.withholds_environment ? Environment() : spec.environment;
}

/// Greets the guest at the far end of `duplex`, and blocks until it answers. `environment` is for a new
/// sandbox; one that was greeted before remembers its own.
Greeting greet_guest(IoThread& io, std::shared_ptr<Duplex> duplex, const SandboxRef& ref,
                     const Environment& environment);
Greeting greet_guest(const std::shared_ptr<Channel>& channel, const SandboxRef& ref,
                     const Environment& environment);

/// Has a new guest wait for its greeting for as long as this channel lasts, and no longer. Blocks.
std::shared_ptr<Channel> hold_guest(IoThread& io, std::shared_ptr<Duplex> duplex);

/// An absolute folder of a guest that is held, which can only be listed.
std::shared_ptr<FileTree> list_ungreeted(const std::shared_ptr<Channel>& channel, const std::string& folder);

/// Its commands stand still for as long as the result is held. Blocks.
std::shared_ptr<void> pause_guest(const std::shared_ptr<Channel>& channel);

/// Blocks.
bool answers_within(const std::shared_ptr<Channel>& channel, std::chrono::milliseconds patience);

}  // namespace sandbox::net

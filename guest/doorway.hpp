#pragma once

#include <deque>
#include <vector>

#include <poll.h>

#include "guest/shared/descriptor.hpp"

namespace sandbox::guest {

/// How much of the server's stream is taken at once.
inline constexpr std::size_t kStrideBytes = std::size_t{256} * 1024;

/// Where process 1 takes connections. Commands can reach it too, so it lets only relays in. With no
/// daemon, it is a socket outside the sandbox, which the guest gets as its input, and servers come
/// themselves.
class Doorway {
 public:
  Doorway();

  /// Adds the listener first.
  void watch(std::vector<pollfd>& descriptors) const;
  void accept_caller();
  /// The callers that have now shown themselves to be relays.
  std::vector<Descriptor> admit();
  void close();

 private:
  Descriptor listener_;
  /// Have yet to send their first byte.
  std::deque<Descriptor> callers_;
};

/// For a service: a connection that the sandbox's guest leaves waiting, and that ends when it does, if not
/// sooner. Invalid if it has stopped.
Descriptor hold_on_to_sandbox();

/// The relay's side. Throws a `Refusal` if process 1 does not listen.
Descriptor enter_doorway();

}  // namespace sandbox::guest

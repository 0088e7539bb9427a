#pragma once

#include <deque>
#include <vector>

#include <poll.h>

#include "guest/shared/descriptor.hpp"

namespace sandbox::guest {

/// How much of the server's stream is taken at once.
inline constexpr std::size_t kStrideBytes = std::size_t{256} * 1024;

/// The way to a server. Neither stream blocks.
struct Passage {
  Descriptor input;
  Descriptor output;
  /// To the relay that has handed those over, if one has. The passage closes with it.
  Descriptor relay;
  pid_t relay_process = 0;
};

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
  std::vector<Passage> admit();
  void close();

 private:
  Descriptor listener_;
  /// Have yet to send their first byte.
  std::deque<Descriptor> callers_;
};

/// For a service: a connection that the sandbox's guest leaves waiting, and that ends when it does, if not
/// sooner. Invalid if it has stopped.
Descriptor hold_on_to_sandbox();

/// The relay's side, which hands over its input and output. Throws a `Refusal` if process 1 does not listen.
Descriptor enter_doorway();

}  // namespace sandbox::guest

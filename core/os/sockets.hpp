#pragma once

#include <utility>

#include "guest/shared/descriptor.hpp"

// The calls on sockets that differ between systems. No child process inherits what they open.
namespace sandbox::os {

/// A stream socket that never blocks.
Descriptor open_socket(int family);
Descriptor accept_connection(int listener);
/// Both are invalid if it fails.
std::pair<Descriptor, Descriptor> open_socket_pair();

void probe_when_quiet(int socket, int seconds);
bool has_peer_closed(int socket);

/// Lets one thread wake another from `poll`.
class Bell {
 public:
  Bell();
  /// It is readable from a ring until `silence`.
  int descriptor() const { return counter_.get(); }
  void ring() const;
  void silence() const;

 private:
  Descriptor counter_;
};

}  // namespace sandbox::os

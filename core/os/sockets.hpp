#pragma once

#include <utility>

#include "guest/shared/descriptor.hpp"

// The calls on sockets and pipes that differ between systems. No child process inherits what they open.
namespace sandbox::os {

/// A stream socket that never blocks.
Descriptor open_socket(int family);
Descriptor accept_connection(int listener);
/// Both are invalid if it fails.
std::pair<Descriptor, Descriptor> open_socket_pair();

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};
/// Both ends are invalid if it fails.
Pipe open_pipe();

void never_block(const Descriptor& stream);
/// Lets a listener have a port whose last connections have only just closed, where that cannot take the port
/// from another listener.
void allow_recent_port(int socket);
void probe_when_quiet(int socket, int seconds);
bool has_peer_closed(int socket);

/// Lets a thread, or a signal's handler, wake a thread from `poll`.
class Bell {
 public:
  Bell();
  /// It is readable from a ring until `silence`.
  int descriptor() const { return pipe_.reader.get(); }
  void ring() const;
  void silence() const;

 private:
  Pipe pipe_;
};

}  // namespace sandbox::os

#include "core/os/sockets.hpp"

#include <array>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

namespace sandbox::os {

Descriptor open_socket(int family) {
  return Descriptor(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

Descriptor accept_connection(int listener) {
  return Descriptor(::accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
}

std::pair<Descriptor, Descriptor> open_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return {};
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Pipe open_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool has_peer_closed(int socket) {
  pollfd watched{.fd = socket, .events = POLLRDHUP};
  return ::poll(&watched, 1, 0) > 0;
}

}  // namespace sandbox::os

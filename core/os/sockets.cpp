#include "core/os/sockets.hpp"

#include <array>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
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

void probe_when_quiet(int socket, int seconds) {
  const int on = 1;
  ::setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
  ::setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &seconds, sizeof seconds);
}

bool has_peer_closed(int socket) {
  pollfd watched{.fd = socket, .events = POLLRDHUP};
  return ::poll(&watched, 1, 0) > 0;
}

Bell::Bell() : counter_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

void Bell::ring() const { ::eventfd_write(counter_.get(), 1); }

void Bell::silence() const {
  eventfd_t rings = 0;
  ::eventfd_read(counter_.get(), &rings);
}

}  // namespace sandbox::os

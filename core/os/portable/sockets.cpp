#include "core/os/sockets.hpp"

#include <array>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

namespace sandbox::os {
namespace {

/// A child that starts before this has run does not get the descriptor either: `ChildProcess` sees to that.
Descriptor keep_from_children(int number, int status_flags = 0) {
  if (number < 0) return {};
  ::fcntl(number, F_SETFD, FD_CLOEXEC);
  // An accepted socket may have its listener's flags.
  ::fcntl(number, F_SETFL, status_flags);
  return Descriptor(number);
}

}  // namespace

Descriptor open_socket(int family) {
  return keep_from_children(::socket(family, SOCK_STREAM, 0), O_NONBLOCK);
}

Descriptor accept_connection(int listener) {
  return keep_from_children(::accept(listener, nullptr, nullptr));
}

std::pair<Descriptor, Descriptor> open_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return {};
  return {keep_from_children(ends[0]), keep_from_children(ends[1])};
}

Pipe open_pipe() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) return {};
  return {keep_from_children(ends[0]), keep_from_children(ends[1])};
}

bool has_peer_closed(int socket) {
  pollfd watched{.fd = socket, .events = POLLIN};
  if (::poll(&watched, 1, 0) <= 0) return false;
  char next = 0;
  return (watched.revents & (POLLHUP | POLLERR)) != 0 ||
         ::recv(socket, &next, 1, MSG_PEEK | MSG_DONTWAIT) == 0;
}

}  // namespace sandbox::os

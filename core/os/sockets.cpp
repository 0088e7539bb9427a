#include "core/os/sockets.hpp"

#include <system_error>

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace sandbox::os {

void allow_recent_port([[maybe_unused]] int socket) {
#ifndef __APPLE__
  const int on = 1;
  ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
#endif
}

void probe_when_quiet(int socket, int seconds) {
  const int on = 1;
  ::setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
#ifdef __APPLE__
  ::setsockopt(socket, IPPROTO_TCP, TCP_KEEPALIVE, &seconds, sizeof seconds);
#else
  ::setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &seconds, sizeof seconds);
#endif
}

void never_block(const Descriptor& stream) { ::fcntl(stream.get(), F_SETFL, O_NONBLOCK); }

Bell::Bell() : pipe_(open_pipe()) {
  if (!pipe_.reader) throw std::system_error(errno, std::generic_category(), "Cannot open a pipe");
  never_block(pipe_.reader);
  never_block(pipe_.writer);
}

void Bell::ring() const { write_all(pipe_.writer.get(), "!"); }

void Bell::silence() const {
  read_all(pipe_.reader.get(), [](std::string_view /*rings*/) {});
}

}  // namespace sandbox::os

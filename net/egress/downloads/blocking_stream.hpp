#pragma once

#include <array>

#include <boost/asio/buffer.hpp>
#include <boost/asio/error.hpp>
#include <poll.h>

#include "net/transport/socket.hpp"

namespace sandbox::net {

/// A socket for Beast's blocking reads. Any failure but the end throws `TransportError`.
class BlockingStream {
 public:
  /// A wait also ends when the peer of the socket `client` has gone.
  explicit BlockingStream(Socket socket, int client = -1) : socket_(std::move(socket)), client_(client) {}

  Socket& socket() { return socket_; }

  template <class Buffers>
  std::size_t read_some(const Buffers& buffers, boost::system::error_code& error) {
    const boost::asio::mutable_buffer room = *boost::asio::buffer_sequence_begin(buffers);
    const auto size = move([&] { return socket_.read({static_cast<char*>(room.data()), room.size()}); });
    error = size == 0 ? boost::asio::error::eof : boost::system::error_code();
    return size;
  }
  /// Beast asks for it, and never calls it.
  template <class Buffers>
  std::size_t read_some(const Buffers& buffers);

  void write(std::string_view bytes) {
    while (!bytes.empty()) {
      const auto size = move([&] { return socket_.write(bytes); });
      if (size == 0) throw TransportError("it closed the connection");
      bytes.remove_prefix(size);
    }
  }

  void await(short event) {
    // A mirror may be silent while it fetches a large file for itself.
    constexpr int kPatienceMs = 5 * 60 * 1000;
    std::array<pollfd, 2> watched{{{.fd = socket_.descriptor(), .events = event}, {.fd = client_}}};
    if (::poll(watched.data(), watched.size(), kPatienceMs) == 0)
      throw TransportError("it fell silent", true);
    if (watched[1].revents != 0) throw TransportError("the sandbox closed the connection");
  }

 private:
  template <class Attempt>
  std::size_t move(Attempt attempt) {
    while (true) {
      const Socket::Step step = attempt();
      if (step.outcome == Socket::Step::failed) throw TransportError(socket_.complaint());
      if (step.outcome == Socket::Step::moved || step.outcome == Socket::Step::ended) return step.bytes;
      await(step.outcome == Socket::Step::needs_input ? POLLIN : POLLOUT);
    }
  }

  Socket socket_;
  int client_;
};

}  // namespace sandbox::net

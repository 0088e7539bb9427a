#pragma once

#include <boost/asio/compose.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>

#include "net/transport/socket.hpp"

namespace sandbox::net {

/// Lends a `Socket` to an event loop, as the kind of stream that Asio and Beast take.
class AsyncSocket {
 public:
  using executor_type = boost::asio::any_io_executor;
  using error_code = boost::system::error_code;

  AsyncSocket(boost::asio::io_context& context, std::unique_ptr<Socket> socket)
      : socket_(std::move(socket)), readiness_(context, socket_->descriptor()) {}
  ~AsyncSocket() { close(); }

  executor_type get_executor() { return readiness_.get_executor(); }
  bool is_open() const { return socket_ != nullptr; }

  /// Both cancel what is under way.
  void close() { release(); }
  std::unique_ptr<Socket> release() {
    if (socket_) readiness_.release();
    return std::move(socket_);
  }

  /// The socket's own words for an error, where it has any.
  std::string explain(error_code error) const {
    auto complaint = socket_ ? socket_->complaint() : "";
    if (!complaint.empty()) return complaint;
    return error == boost::asio::error::eof ? "the stream ended" : error.message();
  }

  template <class Buffers, class Handler>
  auto async_read_some(const Buffers& buffers, Handler&& handler) {
    const auto room = first_of<boost::asio::mutable_buffer>(buffers);
    return begin({this, {static_cast<char*>(room.data()), room.size()}, {}}, std::forward<Handler>(handler));
  }

  template <class Buffers, class Handler>
  auto async_write_some(const Buffers& buffers, Handler&& handler) {
    // A header and its payload go out as one packet, and under TLS as one record.
    constexpr std::size_t kMostGathered = 16384;
    const auto first = first_of<boost::asio::const_buffer>(buffers);
    std::string_view bytes(static_cast<const char*>(first.data()), first.size());
    if (const auto total = boost::asio::buffer_size(buffers); first.size() < std::min(total, kMostGathered)) {
      gathered_.resize(std::min(total, kMostGathered));
      boost::asio::buffer_copy(boost::asio::buffer(gathered_), buffers);
      bytes = gathered_;
    }
    return begin({this, {}, bytes}, std::forward<Handler>(handler));
  }

 private:
  struct Transfer {
    AsyncSocket* owner = nullptr;
    /// At most one of these two is not empty.
    std::span<char> room;
    std::string_view bytes;
    bool has_begun = false;

    template <class Self>
    void operator()(Self& self, error_code error = {}) {  // NOLINT(misc-no-recursion): by way of the loop
      using Readiness = boost::asio::posix::stream_descriptor;
      // A handler must not run inside the call that starts its operation.
      if (!std::exchange(has_begun, true)) return boost::asio::post(owner->get_executor(), std::move(self));
      if (error || !owner->is_open()) return self.complete(boost::asio::error::operation_aborted, 0);
      if (room.empty() && bytes.empty()) return self.complete({}, 0);
      const auto step = room.empty() ? owner->socket_->write(bytes) : owner->socket_->read(room);
      if (step.outcome == Socket::Step::moved) return self.complete({}, step.bytes);
      if (step.outcome == Socket::Step::ended) return self.complete(boost::asio::error::eof, 0);
      if (step.outcome == Socket::Step::failed) return self.complete(boost::asio::error::connection_reset, 0);
      const bool needs_input = step.outcome == Socket::Step::needs_input;
      owner->readiness_.async_wait(needs_input ? Readiness::wait_read : Readiness::wait_write,
                                   std::move(self));
    }
  };

  template <class Buffer, class Buffers>
  static Buffer first_of(const Buffers& buffers) {
    const auto end = boost::asio::buffer_sequence_end(buffers);
    for (auto next = boost::asio::buffer_sequence_begin(buffers); next != end; ++next) {
      if (const Buffer buffer = *next; buffer.size() > 0) return buffer;
    }
    return {};
  }

  template <class Handler>
  auto begin(Transfer transfer, Handler&& handler) {
    return boost::asio::async_compose<Handler, void(error_code, std::size_t)>(std::move(transfer), handler,
                                                                              readiness_);
  }

  std::unique_ptr<Socket> socket_;
  /// Does not own the descriptor.
  boost::asio::posix::stream_descriptor readiness_;
  std::string gathered_;
};

}  // namespace sandbox::net

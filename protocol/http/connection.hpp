#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "core/base/byte_size.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox::protocol::http {

/// A client's socket. A request has one deadline for all of its bytes, so that a slow sender gains nothing by
/// sending one now and then. A write fails once the client has taken nothing for as long.
class Connection {
 public:
  static constexpr std::size_t kMaxHeadBytes = 32 * kKiB;

  enum class Head { complete, absent, too_large, too_slow };

  Connection(Descriptor socket, std::chrono::seconds patience)
      : socket_(std::move(socket)), patience_(patience) {}

  int socket() const { return socket_.get(); }
  std::chrono::seconds patience() const { return patience_; }
  std::string remote_address() const;
  /// Whether the client is a process of the server's own user.
  bool is_own_users();

  /// Waits for the next request's first line and headers, which `read` then yields again.
  Head await_head();
  /// As it was sent. Repeated ones are joined with commas.
  std::optional<std::string> header(std::string_view name) const;

  /// As the system call.
  ssize_t read(char* into, std::size_t size);
  bool has_timed_out() const { return has_timed_out_; }
  bool write(std::string_view bytes);
  bool is_gone() const;

  /// A whole response, for a request that was never parsed. `status` is such as `408 Request Timeout`.
  void refuse(std::string_view status, std::string_view reason);

  /// Drops what still arrives for a moment, since closing on unread bytes would reset the connection, and
  /// the client could lose the response.
  void linger();

 private:
  using Clock = std::chrono::steady_clock;

  bool wait_for(short event, Clock::time_point deadline) const;
  /// Appends to the buffer, and returns as `read` does.
  ssize_t receive();

  Descriptor socket_;
  std::chrono::seconds patience_;
  Clock::time_point deadline_;
  bool has_timed_out_ = false;
  bool has_failed_ = false;
  bool is_own_users_ = false;
  std::string buffer_;
  std::size_t consumed_ = 0;
  std::string head_;
};

}  // namespace sandbox::protocol::http

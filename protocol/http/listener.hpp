#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <mutex>

#include "protocol/http/options.hpp"
#include "protocol/http/wire.hpp"

namespace sandbox::protocol::http {

/// The port, and a thread for each connection to it. There is one per process, which it must last as long as.
class Listener {
 public:
  /// Binds, and takes over SIGTERM and SIGINT. Throws if the address is taken, or would be open to strangers.
  explicit Listener(const Options& options);

  /// Such as `http://127.0.0.1:8000`.
  const std::string& origin() const { return origin_; }
  std::uint16_t port() const;

  /// Returns at one of those signals. `tend` is called about once a minute.
  void serve(std::function<void(Exchange&)> handle, const std::function<void()>& tend);

 private:
  using Clock = std::chrono::steady_clock;

  void admit(Descriptor socket);
  bool take_seat();
  void converse(Connection& connection);
  /// Nothing if the connection lost its seat meanwhile.
  std::optional<Connection::Head> await_head(Connection& connection);

  const Options& options_;
  Descriptor socket_;
  std::string origin_;
  WireService service_;
  /// Left open for a while, so that their clients can read why.
  std::deque<std::shared_ptr<Connection>> refused_;

  std::mutex mutex_;
  std::int64_t seats_taken_ = 0;
  /// The sockets that have no request at hand, and since when.
  std::map<int, Clock::time_point> waiting_;
};

}  // namespace sandbox::protocol::http

#pragma once

#include "guest/shared/messages.hpp"
#include "net/channel/channel.hpp"

namespace sandbox::net {

/// One TCP connection of a sandbox, as the server sees it. Use it on the I/O thread only. It lives until both
/// directions have ended, or either side breaks off.
class Tunnel {
 public:
  /// Turns the sandbox's bytes into those to pass on. After nothing, it is not called again, and whoever
  /// gave it must call `drop`.
  using Filter = std::function<std::optional<std::string>(std::string_view)>;
  /// Turns the peer's bytes into those for the sandbox.
  using Rewriter = std::function<std::string(std::string_view)>;
  /// With the guest's word, if it broke off.
  using Closed = std::function<void(const std::optional<wire::Failure>&)>;

  /// `request` is the guest's operation that yields the connection.
  static std::shared_ptr<Tunnel> open(const std::shared_ptr<Channel>& channel, std::string_view request,
                                      Closed closed);
  virtual ~Tunnel() = default;

  /// Gives the next bytes, once. If none are to come, the tunnel closes instead.
  virtual void receive(std::function<void(std::string)> receiver) = 0;
  virtual void send(std::string bytes) = 0;
  /// Sends no more, and discards what still comes.
  virtual void finish() = 0;
  virtual void drop() = 0;

  /// From now on it copies both ways. `unread` is what `receive` gave too early.
  virtual void join(Descriptor socket, std::string unread = {}, Filter filter = {},
                    Rewriter rewriter = {}) = 0;
};

}  // namespace sandbox::net

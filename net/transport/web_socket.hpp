#pragma once

#include <optional>

#include "net/transport/http_client.hpp"
#include "net/transport/io_thread.hpp"

namespace sandbox::net {

/// Binary messages to and from a server. Use it on its I/O thread only, with one read and one write at a
/// time.
class WebSocket {
 public:
  /// Nothing, or why the connection is over.
  using Failure = std::optional<std::string>;

  virtual ~WebSocket() = default;
  virtual void read(std::function<void(Failure, std::string message)> done) = 0;
  virtual void write(std::string message, std::function<void(Failure)> done) = 0;
  virtual void close() = 0;
};

struct WebSocketAnswer {
  /// Null if the server declined.
  std::shared_ptr<WebSocket> socket;
  /// If it did.
  HttpResponse refusal;
};

/// Blocks, so it is not for the I/O thread. Takes the request's target, headers and timeout. Throws as
/// `fetch`.
WebSocketAnswer open_web_socket(IoThread& io, const Endpoint& endpoint, const HttpRequest& request);

}  // namespace sandbox::net

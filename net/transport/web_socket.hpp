#pragma once

#include <optional>

#include "net/transport/http_client.hpp"
#include "net/transport/io_thread.hpp"

namespace sandbox::net {

/// Binary messages to and from a server. Use it on its I/O thread only, with one read and one write at a
/// time.
class WebSocket {
 public:
  struct Outcome {
    /// Why the connection is over, if it is.
    std::optional<std::string> failure;
    /// Of a read.
    std::string message;
  };
  using Done = std::function<void(Outcome)>;

  virtual ~WebSocket() = default;
  virtual void read(Done done) = 0;
  virtual void write(std::string message, Done done) = 0;
  virtual void close() = 0;
};

/// Has `io` start an operation, and blocks until that is done. Nothing if it takes longer than `patience`.
std::optional<WebSocket::Outcome> await_outcome(IoThread& io, std::chrono::seconds patience,
                                                const std::function<void(WebSocket::Done)>& start);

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

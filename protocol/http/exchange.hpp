#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "guest/shared/descriptor.hpp"

// What a route sees of HTTP, which keeps the library in one source file.
namespace sandbox::protocol::http {

/// Whoever is at the other end of a connection.
class Peer {
 public:
  virtual ~Peer() = default;
  /// Never blocks.
  virtual bool is_gone() = 0;
};

/// Server-sent events. Each call returns false once the client has gone, or has stopped reading.
class EventStream : public Peer {
 public:
  struct Event {
    /// Left out if empty, as `id` is.
    std::string_view name;
    std::string_view id;
    /// One line, as JSON is.
    std::string_view data;
  };

  virtual bool send(const Event& event) = 0;
  virtual bool comment(std::string_view text) = 0;
};

enum class BodyEnd { complete, unwanted, too_slow, malformed };

inline constexpr const char* kTooManyStreams =
    "Too many event streams are open. Close some, or raise SANDBOX_MCP_MAX_CONNECTIONS.";

/// One request and its response, on the connection's own thread, which may block.
class Exchange : public Peer {
 public:
  /// GET for a HEAD request too.
  virtual std::string_view method() const = 0;
  /// Without the query, and with its escapes decoded.
  virtual const std::string& path() const = 0;
  virtual std::optional<std::string> header(const std::string& name) const = 0;
  virtual std::optional<std::string> query(const std::string& name) const = 0;
  /// Whether a process of the server's own user sent it.
  virtual bool is_own_users() = 0;

  /// Passes a POST's body to `take` in pieces, for as long as that returns true. No other call reads it.
  virtual BodyEnd read_body(const std::function<bool(std::string_view)>& take) = 0;

  /// Replaces any of that name.
  virtual void set_header(const std::string& name, const std::string& value) = 0;
  /// Whether there is room for this request to have an event stream, which is then kept for it.
  virtual bool reserve_stream() = 0;

  // Call one of these, once.
  /// Without a `content_type`, there is no body.
  virtual void send(int status, const std::string& content_type, std::string body) = 0;
  /// Honours `Range`.
  virtual void send_file(Descriptor file, std::int64_t size, const std::string& content_type) = 0;
  /// `produce` may run after the route has returned, so it must capture by value. Without room, this sends
  /// 503.
  virtual void send_events(std::function<void(EventStream&)> produce) = 0;
};

/// Returns false, having sent nothing, if the path is not its own.
using Route = std::function<bool(Exchange&)>;

}  // namespace sandbox::protocol::http

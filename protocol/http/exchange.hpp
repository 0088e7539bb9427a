#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "protocol/http/connection.hpp"

// What a route sees of HTTP, which keeps the library in one source file.
namespace sandbox::protocol::http {

inline constexpr const char* kJson = "application/json";

/// Server-sent events. Each call returns false once the client has gone, or has stopped reading.
struct EventStream {
  const Connection& connection;
  std::function<bool(const std::string&)> write;

  /// `data` is one line, as JSON is. An empty `id` is left out.
  bool send(std::string_view name, std::string_view data, const std::string& id = "") const {
    auto frame = fmt::format("{}event: {}\ndata: ", id.empty() ? "" : "id: " + id + "\n", name);
    return write(frame.append(data).append("\n\n"));
  }
  bool comment(std::string_view text) const { return write(fmt::format(": {}\n\n", text)); }
};

enum class BodyEnd { complete, unwanted, too_slow, malformed };

inline constexpr const char* kTooManyStreams =
    "Too many event streams are open. Close some, or raise SANDBOX_MCP_MAX_CONNECTIONS.";

/// One request and its response, on the connection's own thread, which may block.
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual Connection& connection() const = 0;
  /// GET for a HEAD request too.
  virtual std::string_view method() const = 0;
  /// Without the query, and with its escapes decoded.
  virtual const std::string& path() const = 0;
  /// Not the library's, which decodes percent signs in them.
  std::optional<std::string> header(std::string_view name) const { return connection().header(name); }
  virtual std::optional<std::string> query(const std::string& name) const = 0;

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

}  // namespace sandbox::protocol::http

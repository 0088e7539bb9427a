#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/text.hpp"
#include "net/transport/socket.hpp"

// Blocking HTTP/1.1, one connection per request.
namespace sandbox::net {

inline constexpr unsigned kForbidden = 403;
inline constexpr unsigned kNotFound = 404;
inline constexpr unsigned kConflict = 409;

struct HttpRequest {
  std::string method;
  std::string target;
  std::string body;
  std::string content_type = "application/json";
  std::vector<std::pair<std::string, std::string>> headers;
  /// For the whole exchange.
  std::chrono::seconds timeout{60};
  /// If set, takes a successful response's body as it arrives.
  std::function<void(std::string_view)> on_body;
  /// Asks to keep the connection as a raw stream.
  bool upgrade = false;
  /// If set, stands for `body`, and hands it over piece by piece. If it throws, the body stays unfinished.
  std::function<void(const std::function<void(std::string_view)>&)> produce_body;
};

struct HttpResponse {
  unsigned status = 0;
  /// After an upgrade, the stream's first bytes.
  std::string body;
  std::unique_ptr<Socket> upgraded;

  /// 304 is how an engine says that there was nothing to do. Redirects are not followed.
  bool succeeded() const { return status < 300 || status == 304; }
};

/// Throws `std::invalid_argument`, before it connects, for a target or a header that could end its line.
HttpResponse fetch(const Endpoint& endpoint, const HttpRequest& request);

/// As `fetch` does.
void check_well_formed(const HttpRequest& request);

std::string host_header(const Endpoint& endpoint);

}  // namespace sandbox::net

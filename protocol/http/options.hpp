#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sandbox::protocol::http {

/// What the operator decided about the endpoint. `docs/settings.md` explains each.
struct Options {
  std::string host = "127.0.0.1";
  /// 0 for any free one.
  std::int64_t port = 8000;
  std::optional<std::string> auth_token;
  bool allow_unauthenticated = false;
  /// Beyond the server's own. `*` stands for any.
  std::vector<std::string> allowed_origins;
  std::vector<std::string> allowed_host_headers;
  std::int64_t max_connections = 1024;
  /// For a whole request to arrive.
  std::int64_t read_timeout_seconds = 30;
  bool has_debug_page = false;
  bool logs_http_requests = false;
  bool logs_mcp_requests = false;
};

}  // namespace sandbox::protocol::http

#pragma once

#include "protocol/http/connection.hpp"
#include "protocol/http/exchange.hpp"
#include "protocol/http/quota.hpp"

namespace sandbox::protocol::http {

struct WireService {
  std::function<void(Exchange&)> handle;
  /// One for each open event stream.
  Quota streams;
  bool logs_requests = false;
};

/// HTTP/1.1 on one connection, for as long as `await_head` finds a request. This is all that cpp-httplib does
/// here: its own listener has no deadline for a whole request, and reads bodies that were refused.
void answer_requests(Connection& connection, WireService& service, const std::function<bool()>& await_head);

}  // namespace sandbox::protocol::http

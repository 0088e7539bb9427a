#pragma once

#include <memory>

#include "protocol/http/connection.hpp"
#include "protocol/http/exchange.hpp"
#include "protocol/http/quota.hpp"

namespace sandbox::protocol::http {

/// HTTP/1.1 on one connection. This is all that cpp-httplib does here: its own listener has no deadline for a
/// whole request, and reads bodies that were refused.
class Wire {
 public:
  struct Service {
    std::function<void(Exchange&)> handle;
    /// One for each open event stream.
    Quota& streams;
    bool logs_requests = false;
  };

  static std::unique_ptr<Wire> make(Connection& connection, const Service& service);
  virtual ~Wire() = default;

  /// Answers the request whose head has arrived. Returns whether another may follow.
  virtual bool answer() = 0;
};

}  // namespace sandbox::protocol::http

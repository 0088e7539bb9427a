#pragma once

#include "protocol/http/endpoint.hpp"

namespace sandbox::protocol::http {

/// All that is served over HTTP, and who may ask for it.
class Site {
 public:
  Site(const Settings& settings, const Options& options, const Methods& methods, actors::Service& service);

  void handle(Exchange& exchange);
  void tend() { endpoint_.expire_sessions(); }

 private:
  /// Returns false if it has answered the request itself.
  bool let_in(Exchange& exchange) const;

  const Options& options_;
  std::string mcp_path_;
  Endpoint endpoint_;
  std::vector<Route> routes_;
};

}  // namespace sandbox::protocol::http

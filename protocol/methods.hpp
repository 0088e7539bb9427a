#pragma once

#include "protocol/incoming.hpp"
#include "protocol/resources.hpp"
#include "protocol/revisions.hpp"

namespace sandbox::protocol {

using Outcome = tl::expected<Json, RpcError>;

/// MCP's methods in both eras. It keeps nothing between requests, so every connection can share one.
class Methods {
 public:
  struct Request {
    std::string method;
    const Json& params;
    Era era = Era::legacy;
    Caller caller;
  };

  Methods(const Settings& settings, actors::Service& service);

  /// Throws `RpcError`, or calls `respond` once, now or later and on any thread.
  void handle(const Request& request, std::function<void(Outcome)> respond) const;

 private:
  using Respond = std::function<void(Outcome)>;

  Json answer_at_once(const Request& request) const;
  void call_tool(const Request& request, const Respond& respond) const;
  void read_resource(const Request& request, const Respond& respond) const;

  actors::Service& service_;
  std::string instructions_;
  std::vector<Tool> tools_;
  std::vector<Resource> resources_;
};

/// Which era a request belongs to. Throws `RpcError` if its `_meta` is incomplete or names another revision.
Era era_of(const std::string& method, const Json& params);

}  // namespace sandbox::protocol

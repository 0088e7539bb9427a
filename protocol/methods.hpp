#pragma once

#include "protocol/incoming.hpp"
#include "protocol/resources.hpp"
#include "protocol/revisions.hpp"
#include "protocol/subscriptions.hpp"

namespace sandbox::protocol {

using Outcome = tl::expected<Json, RpcError>;

/// MCP's methods in both eras. It keeps nothing of any one client, so all can share it.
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

  Subscriptions& subscriptions() const { return subscriptions_; }

  /// Whether answers are framed as mcp-sandboxd's.
  bool is_sandboxd() const { return is_sandboxd_; }
  RpcError invalid_params(const std::string& reason) const;

 private:
  using Respond = std::function<void(Outcome)>;

  Json answer_at_once(const Request& request) const;
  void call_tool(const Request& request, const Respond& respond) const;
  void read_resource(const Request& request, const Respond& respond) const;

  actors::Service& service_;
  bool is_sandboxd_;
  std::string instructions_;
  std::vector<Tool> tools_;
  std::vector<Resource> resources_;
  mutable Subscriptions subscriptions_;
};

RpcError incomplete_meta();
RpcError unsupported_revision(const std::string& requested);

/// Which era a request belongs to. Throws `RpcError` if its `_meta` is incomplete or names another revision.
Era era_of(const std::string& method, const Json& params);

}  // namespace sandbox::protocol

#pragma once

#include "protocol/asking/open_questions.hpp"
#include "protocol/mcp/incoming.hpp"
#include "protocol/mcp/resources.hpp"
#include "protocol/mcp/revisions.hpp"
#include "protocol/mcp/subscriptions.hpp"

namespace sandbox::protocol {

using Outcome = tl::expected<Json, RpcError>;

/// MCP's methods in both eras. All clients share it.
class Methods {
 public:
  using Respond = std::function<void(Outcome)>;

  struct Request {
    std::string method;
    const Json& params;
    Era era = Era::legacy;
    Caller caller;
    /// In the legacy era, if the client can be asked in the middle of this call.
    std::optional<OpenQuestions::Call> way_to_ask;
  };

  Methods(const Settings& settings, actors::Service& service);

  /// Throws `RpcError`, or calls `respond` once, now or later and on any thread.
  void handle(const Request& request, Respond respond) const;

  Subscriptions& subscriptions() const { return subscriptions_; }
  OpenQuestions& open_questions() const { return open_questions_; }

  /// Whether this request may put a question to a person.
  bool may_ask(const std::string& method, const Json& params) const;

  /// Whether answers are framed as mcp-sandboxd's.
  bool is_sandboxd() const { return is_sandboxd_; }
  RpcError invalid_params(const std::string& reason) const;
  std::vector<std::string> tool_names() const;

 private:
  Json answer_at_once(const Request& request) const;
  /// Null if there is none of that name.
  const Tool* find_tool(const Json& params) const;
  void call_tool(const Request& request, const Respond& respond) const;
  void read_resource(const Request& request, const Respond& respond) const;

  actors::Service& service_;
  bool is_sandboxd_;
  std::string instructions_;
  std::vector<Tool> tools_;
  std::vector<Resource> resources_;
  /// The results of the methods that list, by their key.
  Json lists_;
  mutable Subscriptions subscriptions_;
  mutable OpenQuestions open_questions_;
  mutable RequestStates request_states_;
};

RpcError incomplete_meta();
RpcError unsupported_revision(const std::string& requested);

/// Which era a request belongs to. Throws `RpcError` if its `_meta` is incomplete or names another revision.
Era era_of(const std::string& method, const Json& params);

}  // namespace sandbox::protocol

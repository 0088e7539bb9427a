#pragma once

#include "protocol/http/clients.hpp"
#include "protocol/http/exchange.hpp"
#include "protocol/http/options.hpp"
#include "protocol/http/quota.hpp"

namespace sandbox::protocol::http {

/// MCP's Streamable HTTP, in both eras. It must outlive the calls that it has started.
class Endpoint {
 public:
  Endpoint(const Methods& methods, const Options& options);

  void handle(Exchange& exchange);
  void expire_sessions() { clients_.expire(); }

 private:
  struct Load;
  struct Post;

  Json read_message(Exchange& exchange, Load& load) const;
  std::shared_ptr<Post> start(Exchange& exchange);
  std::shared_ptr<Client> client_for(Exchange& exchange, const Post& post, const Json& id);
  /// Throws unless the request names a session that exists.
  std::shared_ptr<Client> named_client(const Exchange& exchange, const Json& id = {});
  void answer(Exchange& exchange, const std::shared_ptr<Post>& post);
  void stream_news(Exchange& exchange);
  void end_session(Exchange& exchange);

  const Methods& methods_;
  const Options& options_;
  Clients clients_;
  Quota bytes_in_flight_;
  /// A call may outlast its connection.
  Quota calls_in_flight_;
};

}  // namespace sandbox::protocol::http

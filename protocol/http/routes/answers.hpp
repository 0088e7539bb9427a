#pragma once

#include "actors/service.hpp"
#include "protocol/http/exchange.hpp"
#include "protocol/json.hpp"

// Getting an answer from the actors, and giving one to the client.
namespace sandbox::protocol::http {

/// Blocks until the actors answer. If the peer goes first, the result is an error that nobody will read.
template <class Request>
Result<typename Request::Response> ask(actors::Service& service, Request request, const Connection& peer) {
  constexpr std::chrono::milliseconds kBetweenLooks{500};
  auto answer = service.ask(std::move(request));
  while (answer.wait_for(kBetweenLooks) != std::future_status::ready) {
    if (peer.is_gone()) return tl::unexpected(Error(ErrorCode::internal_error, "The client has gone."));
  }
  return answer.get();
}

inline void send_json(Exchange& exchange, int status, const Json& body) {
  exchange.send(status, kJson, dump(body) + "\n");
}

inline void send_problem(Exchange& exchange, int status, const std::string& message) {
  send_json(exchange, status, {{"error", message}});
}

inline void send_problem(Exchange& exchange, const Error& error) {
  send_problem(exchange, error.code == ErrorCode::run_not_found ? 404 : 500, error.message);
}

/// Answers any other method itself.
inline bool require_get(Exchange& exchange) {
  if (exchange.method() == "GET") return true;
  exchange.set_header("Allow", "GET, HEAD");
  send_problem(exchange, 405, "This route is read-only: use GET.");
  return false;
}

}  // namespace sandbox::protocol::http

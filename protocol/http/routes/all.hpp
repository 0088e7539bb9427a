#pragma once

#include "protocol/http/exchange.hpp"
#include "protocol/http/options.hpp"
#include "protocol/mcp/methods.hpp"

// All routes but the MCP endpoint and `/healthz`. Each returns false, having sent nothing, if the request is
// not its own.
namespace sandbox::protocol::http {

/// `runs/{run_id}` and `events`, under the MCP endpoint's path.
bool serve_runs(Exchange& exchange, const std::string& mcp_path, actors::Service& service);
bool serve_artifacts(Exchange& exchange, actors::Service& service);
bool serve_metrics(Exchange& exchange, const Methods& methods, actors::Service& service);
bool serve_debug(Exchange& exchange, const Settings& settings, const Options& options);

/// For a request without the token, which a browser cannot send as it navigates. The debug page holds no
/// data, and asks for it.
bool send_sign_in_page(Exchange& exchange, const Options& options);

}  // namespace sandbox::protocol::http

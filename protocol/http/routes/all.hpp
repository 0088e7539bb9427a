#pragma once

#include <vector>

#include "actors/service.hpp"
#include "core/model/settings.hpp"
#include "protocol/http/options.hpp"
#include "protocol/http/routes/debug_page.hpp"

namespace sandbox::protocol::http {

/// `runs/{run_id}` and `events`, under the MCP endpoint's path.
Route run_routes(const Settings& settings, actors::Service& service);
Route artifacts_route(actors::Service& service);
Route metrics_route(const std::vector<std::string>& tools, actors::Service& service);

/// All but the MCP endpoint and `/healthz`.
inline std::vector<Route> all_routes(const Settings& settings, const Options& options,
                                     const std::vector<std::string>& tools, actors::Service& service) {
  return {run_routes(settings, service), artifacts_route(service), metrics_route(tools, service),
          debug_route(settings, options)};
}

}  // namespace sandbox::protocol::http

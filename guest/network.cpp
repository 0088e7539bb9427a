#include "guest/network.hpp"

#include "guest/trust.hpp"

namespace sandbox::guest {
namespace {

/// Node 22 warns at each start that its support for proxies is experimental. The flag that drops one warning
/// would keep an older Node from starting, so a preloaded script drops it.
void quieten_node(Variables& environment) {
  constexpr const char* kPath = "/.sandbox-mcp/quiet-proxy.cjs";
  constexpr std::string_view kScript = R"js(process.listeners('warning').forEach(function (listener) {
  process.removeListener('warning', listener).on('warning', function (warning) {
    if (!warning || warning.code !== 'UNDICI-EHPA') listener.apply(this, arguments);
  });
});
)js";
  if (read_small_file(kPath) != kScript && !publish_file(kPath, kScript)) return;
  prepend_option(environment, "NODE_OPTIONS", std::string("--require ") + kPath);
}

/// Over whatever the image or the request has set, since no other proxy is in reach.
void point_at_proxy(Variables& environment, const std::string& no_proxy) {
  for (const char* name :
       {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"}) {
    environment[name] = "http://127.0.0.1:" + std::to_string(wire::kProxyPort);
  }
  environment["no_proxy"] = environment["NO_PROXY"] = no_proxy;
  environment.erase("all_proxy");
  environment.erase("ALL_PROXY");
  environment["NODE_USE_ENV_PROXY"] = "1";
  quieten_node(environment);
}

}  // namespace

void Network::configure(wire::Network wanted) {
  if (wanted.version < terms_.version) return;
  proxy_.entrances.configure(wanted);
  wanted.has_proxy ? resolver_.start() : resolver_.stop();
  if (wanted.authorities != terms_.authorities && wanted.authorities.empty()) withdraw_trust();
  terms_ = std::move(wanted);
}

void Network::suggest(Variables& variables) const {
  Variables defaults;
  for (const auto& variable : terms_.default_environment) set_variable(defaults, variable);
  variables.merge(defaults);
  set_expanded(variables, terms_.variables);
}

void Network::impose(Variables& variables) const {
  // Where it can be, the rest of the loopback stays the sandbox's own.
  std::string no_proxy = proxy_.entrances.mirrors_loopback() ? "localhost,127.0.0.1,::1" : terms_.no_proxy;
  for (const auto& name : neighbours_.host_names()) no_proxy.append(",").append(name);
  if (terms_.has_proxy) point_at_proxy(variables, no_proxy);
  trust_also(terms_.authorities, variables);
}

}  // namespace sandbox::guest

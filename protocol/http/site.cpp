#include "protocol/http/site.hpp"

#include <arpa/inet.h>
#include <openssl/crypto.h>

#include "core/base/digest.hpp"
#include "protocol/http/routes/all.hpp"
#include "protocol/http/routes/answers.hpp"

namespace sandbox::protocol::http {
namespace {

/// `wanted` is in lower case.
bool is_listed(const std::vector<std::string>& list, std::string_view wanted) {
  return std::ranges::any_of(list, [&](std::string_view entry) {
    if (entry.ends_with('/')) entry.remove_suffix(1);
    return entry == "*" || to_lower(entry) == wanted;
  });
}

std::string without_port(const std::string& host) {
  const auto colon = host.rfind(':');
  const bool has_port =
      colon != std::string::npos && host.find_first_not_of("0123456789", colon + 1) == std::string::npos;
  return has_port ? host.substr(0, colon) : host;
}

bool is_address(const std::string& name) {
  in6_addr parsed{};
  if (!name.starts_with('[') || !name.ends_with(']')) return ::inet_pton(AF_INET, name.c_str(), &parsed) == 1;
  return ::inet_pton(AF_INET6, name.substr(1, name.size() - 2).c_str(), &parsed) == 1;
}

/// A web page reaches this server as its own origin by pointing a name of its own here. It cannot do so with
/// an address, and gains nothing where it would need the token.
bool is_host_allowed(const std::string& host, const Options& options) {
  const auto& listed = options.allowed_host_headers;
  if (options.auth_token && listed.empty()) return true;
  const auto name = without_port(host);
  return name == "localhost" || name == to_lower(options.host) || is_address(name) ||
         is_listed(listed, name) || is_listed(listed, host);
}

bool bears(const std::string& authorization, const std::string& token) {
  constexpr std::string_view kScheme = "bearer ";
  if (to_lower(authorization.substr(0, kScheme.size())) != kScheme) return false;
  // As digests, so that not even the length shows in the time taken.
  const auto given = sha256_of(trim(std::string_view(authorization).substr(kScheme.size())));
  return ::CRYPTO_memcmp(given.data(), sha256_of(token).data(), given.size()) == 0;
}

void allow_origin(Exchange& exchange, const std::string& origin) {
  exchange.set_header("Access-Control-Allow-Origin", origin);
  exchange.set_header("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate, Content-Range");
  if (exchange.method() != "OPTIONS") return;
  exchange.set_header("Access-Control-Allow-Methods", "GET, POST, DELETE, OPTIONS");
  exchange.set_header(
      "Access-Control-Allow-Headers",
      "Accept, Authorization, Content-Type, Mcp-Session-Id, MCP-Protocol-Version, Mcp-Method, "
      "Mcp-Name, Last-Event-ID, Range");
  exchange.set_header("Access-Control-Max-Age", "300");
}

}  // namespace

bool Site::let_in(Exchange& exchange) const {
  const auto refuse = [&](int status, const std::string& reason) {
    send_problem(exchange, status, reason);
    return false;
  };
  exchange.set_header("Vary", "Origin");
  // A page may embed a script or an image without sending its origin.
  exchange.set_header("Cross-Origin-Resource-Policy", "same-origin");

  // Every browser sends one.
  const auto host = to_lower(exchange.header("Host").value_or("localhost"));
  if (!is_host_allowed(host, options_)) {
    return refuse(403,
                  fmt::format("The Host '{}' is not a known name of this server. If it is one, list it in "
                              "SANDBOX_MCP_ALLOWED_HOST_HEADERS.",
                              abbreviate(host, 200)));
  }
  if (const auto origin = exchange.header("Origin")) {
    const auto lowered = to_lower(*origin);
    if (is_listed(options_.allowed_origins, lowered)) {
      allow_origin(exchange, *origin);
    } else if (lowered != "http://" + host && lowered != "https://" + host) {
      return refuse(403,
                    fmt::format("Pages from '{}' may not use this server. To let them, list that origin in "
                                "SANDBOX_MCP_CORS_ALLOW_ORIGINS.",
                                abbreviate(*origin, 200)));
    }
  }
  // A browser sends no token with these.
  if (exchange.method() == "OPTIONS") {
    exchange.send(204, "", "");
    return false;
  }
  if (!options_.auth_token && !options_.allow_unauthenticated && !exchange.connection().is_own_users()) {
    return refuse(403,
                  "With no token, this server answers only the user who started it. To let others in, set "
                  "SANDBOX_MCP_AUTH_TOKEN, or pass --allow-unauthenticated.");
  }
  const auto authorization = exchange.header("Authorization");
  if (!options_.auth_token || bears(authorization.value_or(""), *options_.auth_token)) return true;
  exchange.set_header("WWW-Authenticate", authorization
                                              ? R"(Bearer realm="sandbox-mcp", error="invalid_token")"
                                              : R"(Bearer realm="sandbox-mcp")");
  if (send_sign_in_page(exchange, options_)) return false;
  return refuse(401,
                "The token is missing or wrong. Send the header 'Authorization: Bearer TOKEN', with the "
                "server's SANDBOX_MCP_AUTH_TOKEN.");
}

void Site::handle(Exchange& exchange) {
  const bool is_probe = exchange.path() == "/healthz";
  // It tells nothing, and probes come under any name.
  if (is_probe && exchange.method() == "GET") return exchange.send(200, "text/plain", "ok\n");
  if (!let_in(exchange)) return;
  if (is_probe) {
    exchange.set_header("Allow", "GET, HEAD");
    return send_problem(exchange, 405, "This path takes only GET.");
  }
  const auto& mcp_path = settings_.mcp_path;
  if (exchange.path() == mcp_path || exchange.path() == mcp_path + "/") return endpoint_.handle(exchange);
  if (serve_runs(exchange, mcp_path, service_) || serve_artifacts(exchange, service_) ||
      serve_metrics(exchange, methods_, service_) || serve_debug(exchange, settings_, options_))
    return;
  send_problem(exchange, 404, fmt::format("There is no such path. The MCP endpoint is {}.", mcp_path));
}

}  // namespace sandbox::protocol::http

#pragma once

#include "core/base/base64.hpp"
#include "protocol/http/exchange.hpp"
#include "protocol/mcp/envelope.hpp"
#include "protocol/mcp/methods.hpp"

// What MCP asks of a request's headers.
namespace sandbox::protocol::http {

inline constexpr const char* kSessionHeader = "Mcp-Session-Id";
inline constexpr const char* kVersionHeader = "MCP-Protocol-Version";

struct Accepted {
  bool json = true;
  /// By name, as an MCP client does.
  bool events = false;
  bool anything = true;
};

inline Accepted accepted_by(const Exchange& exchange) {
  const auto header = to_lower(exchange.header("Accept").value_or("*/*"));
  const auto lists = [&](std::string_view type) {
    return std::ranges::any_of(split(header, ','), [&](std::string_view entry) {
      const auto parts = split(entry, ';');
      const auto is_refusal = [](std::string_view part) {
        return trim(part) == "q=0" || trim(part) == "q=0.0";
      };
      return trim(parts.front()) == type && std::ranges::none_of(parts, is_refusal);
    });
  };
  const bool anything = lists("*/*");
  return {.json = anything || lists("application/json"),
          .events = lists("text/event-stream"),
          .anything = anything};
}

/// Proxies route by these headers, so each must say what the body says.
inline void check_mirrored(const Exchange& exchange, const std::string& name, const std::string& in_body) {
  constexpr std::string_view kOpening = "=?base64?";
  constexpr std::string_view kClosing = "?=";
  auto value = exchange.header(name);
  if (value && value->starts_with(kOpening) && value->substr(kOpening.size()).ends_with(kClosing)) {
    value = from_base64(value->substr(kOpening.size(), value->size() - kOpening.size() - kClosing.size()));
  }
  if (value == in_body) return;
  throw RpcError{RpcError::kHeaderMismatch,
                 fmt::format("The header {} is missing, or differs from the body. Set it to '{}'.", name,
                             abbreviate(in_body, 200))};
}

/// For all but a modern request. Throws `RpcError`.
inline void check_version_header(const Exchange& exchange) {
  const auto version = exchange.header(kVersionHeader);
  if (version && *version != kModernRevision && !is_legacy_revision(*version))
    throw unsupported_revision(*version);
}

/// Which era a request belongs to. Throws `RpcError` if its headers and its body disagree.
inline Era checked_era(const Exchange& exchange, const std::string& method, const Json& params) {
  const auto version = exchange.header(kVersionHeader);
  const auto& claimed = member_or_empty(member_or_empty(params, "_meta"), kVersionKey);
  if (version && claimed.is_string()) check_mirrored(exchange, kVersionHeader, claimed.get<std::string>());
  if (method == "initialize") {
    if (version != kModernRevision || !claimed.is_string()) return Era::legacy;
    throw RpcError{
        RpcError::kMethodNotFound,
        fmt::format("Revision {} has no initialize. Start with server/discover.", kModernRevision)};
  }
  if (era_of(method, params) == Era::legacy) {
    if (version == kModernRevision) throw incomplete_meta();
    return Era::legacy;
  }
  check_mirrored(exchange, kVersionHeader, std::string(kModernRevision));
  check_mirrored(exchange, "Mcp-Method", method);
  if (method == "tools/call" || method == "prompts/get" || method == "resources/read") {
    check_mirrored(exchange, "Mcp-Name", string_param(params, method == "resources/read" ? "uri" : "name"));
  }
  return Era::modern;
}

}  // namespace sandbox::protocol::http

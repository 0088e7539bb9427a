#pragma once

#include <fmt/format.h>

#include "protocol/mcp/incoming.hpp"

// What both transports know of JSON-RPC's messages.
namespace sandbox::protocol {

/// A call that waits for its turn holds its arguments.
inline constexpr std::int64_t kMaxBytesInFlight = 64 * kMiB;
/// Those always pass, since one of them may be what ends the others' wait.
inline constexpr std::int64_t kSmallMessageBytes = 16 * kKiB;

inline RpcError too_many_bytes() {
  return {RpcError::kInternalError, fmt::format("Requests of {} in all are in flight. Wait for some to end.",
                                                format_byte_size(kMaxBytesInFlight))};
}

/// Takes one serialised message. Called on any thread, and must not block.
using Send = std::function<void(std::string)>;

struct RpcResponse {
  std::string text;
  /// Never set for a batch.
  std::optional<int> error_code;
};

inline bool is_id(const Json& id) { return id.is_string() || id.is_number_integer(); }

inline std::string string_param(const Json& params, const char* name) {
  const auto found = params.find(name);
  if (found != params.end() && found->is_string()) return found->get<std::string>();
  throw RpcError{RpcError::kInvalidParams, fmt::format("params.{} must be a string.", name)};
}

inline std::string notification(const char* method, Json params) {
  return dump({{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}});
}

inline RpcResponse error_response(const Json& id, const RpcError& error, std::string_view revision) {
  Json message{{"jsonrpc", "2.0"},
               {"id", is_id(id) ? id : Json()},
               {"error", {{"code", error.code}, {"message", error.message}}}};
  if (error.data) message["error"]["data"] = *error.data;
  // From this revision on, an id that is not known is left out rather than null.
  if (!is_id(id) && revision >= "2025-11-25") message.erase("id");
  return {dump(message), error.code};
}

}  // namespace sandbox::protocol

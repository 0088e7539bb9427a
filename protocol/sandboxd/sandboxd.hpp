#pragma once

#include "protocol/mcp/incoming.hpp"

// How mcp-sandboxd frames its answers, for `--profile sandboxd`. Its messages are bare names, so the cause
// and the fix go in `data.error`.
namespace sandbox::protocol::sandboxd {

inline constexpr std::int64_t kMaxBodyBytes = 2 * kMiB;
/// Of a message that gets no response.
inline constexpr int kAcceptedStatus = 204;

/// Makes a message strict JSON-RPC, where that server is lax: `jsonrpc` may be missing, and a null id is
/// none. Batches, and all else that is no object, become a parse error.
tl::expected<Json, RpcError> tidy(tl::expected<Json, RpcError> message);

/// That server makes a call that has no id, and drops the result. Returns whether it gave the message one.
bool lend_id(Json& message);

Json initialize(const Json& params);

/// What a GET of the endpoint shows.
Json describe_endpoint(const std::string& mcp_path);

RpcError parse_error(const std::string& reason);
RpcError read_error(const std::string& reason);
RpcError invalid_params(const std::string& reason);
RpcError method_not_found(const std::string& method);
RpcError tool_not_found(const std::string& name);

enum class Stage { reading_arguments, working };

/// Nothing for a tool that that server lacks, whose failures stay results.
std::optional<RpcError> tool_error(const std::string& tool, const Error& error, Stage stage);

}  // namespace sandbox::protocol::sandboxd

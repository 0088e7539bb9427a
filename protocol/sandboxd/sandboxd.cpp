#include "protocol/sandboxd/sandboxd.hpp"

#include <map>

#include "protocol/mcp/revisions.hpp"

namespace sandbox::protocol::sandboxd {
namespace {

constexpr int kToolFailed = -32000;
constexpr int kBackendUnavailable = -32001;

RpcError named(int code, const std::string& name, const std::string& reason) {
  return {code, name, Json{{"error", reason}}};
}

}  // namespace

tl::expected<Json, RpcError> tidy(tl::expected<Json, RpcError> message) {
  if (!message) return tl::unexpected<RpcError>(parse_error(message.error().message));
  if (!message->is_object()) return tl::unexpected<RpcError>(parse_error("Send one JSON object at a time."));
  (*message)["jsonrpc"] = "2.0";
  if (message->contains("id") && message->at("id").is_null()) message->erase("id");
  return message;
}

bool lend_id(Json& message) {
  if (message.contains("id") || message.value("method", Json()) != "tools/call") return false;
  message["id"] = 0;
  return true;
}

Json initialize(const Json& params) {
  const auto wanted = params.value("protocolVersion", Json());
  if (!wanted.is_null() && !wanted.is_string()) throw invalid_params("protocolVersion must be a string.");
  const auto revision = wanted.is_null() ? "" : abbreviate(wanted.get<std::string>(), 80);
  return {{"protocolVersion", revision.empty() ? kLegacyRevisions.front() : revision},
          {"capabilities",
           {{"tools", {{"listChanged", false}}},
            {"resources", {{"subscribe", false}, {"listChanged", false}}},
            {"prompts", {{"listChanged", false}}}}},
          {"serverInfo", {{"name", "mcp-sandboxd"}, {"version", "dev"}}}};
}

Json describe_endpoint(const std::string& mcp_path) {
  const Json body{{"jsonrpc", "2.0"}, {"id", 1}, {"method", "tools/list"}, {"params", Json::object()}};
  return {{"message", "POST a JSON-RPC message to this path."},
          {"mcp_path", mcp_path},
          {"examples", {{"tools_list", {{"method", "POST"}, {"path", mcp_path}, {"body", body}}}}}};
}

RpcError parse_error(const std::string& reason) {
  return named(RpcError::kParseError, "parse_error", reason);
}

RpcError read_error(const std::string& reason) { return named(RpcError::kParseError, "read_error", reason); }

RpcError invalid_params(const std::string& reason) {
  return named(RpcError::kInvalidParams, "invalid_params", reason);
}

RpcError method_not_found(const std::string& method) {
  return {
      RpcError::kMethodNotFound, "method_not_found",
      Json{{"method", abbreviate(method, 80)},
           {"supported", {"initialize", "notifications/initialized", "ping", "tools/list", "tools/call"}}}};
}

RpcError tool_not_found(const std::string& name) {
  return {RpcError::kMethodNotFound, "tool_not_found", Json{{"name", abbreviate(name, 80)}}};
}

std::optional<RpcError> tool_error(const std::string& tool, const Error& error, Stage stage) {
  static const std::map<std::string, std::string> failures{{"run_sandbox", "run_failed"},
                                                           {"delete_sandbox", "delete_failed"},
                                                           {"restart_sandbox", "restart_failed"}};
  const auto failure = failures.find(tool);
  if (failure == failures.end()) return std::nullopt;
  // Of values that have the right type, only run_sandbox reports a bad one as its own failure.
  if (stage == Stage::reading_arguments ||
      (error.code == ErrorCode::invalid_argument && tool != "run_sandbox")) {
    return named(RpcError::kInvalidParams, "invalid_arguments", error.message);
  }
  if (error.code == ErrorCode::docker_unavailable) {
    return named(kBackendUnavailable, "BACKEND_UNAVAILABLE", error.message);
  }
  return named(kToolFailed, failure->second, error.message);
}

}  // namespace sandbox::protocol::sandboxd

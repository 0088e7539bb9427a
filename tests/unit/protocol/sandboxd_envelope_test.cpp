#include "tests/support/mcp_fixture.hpp"

namespace sandbox::testing {
namespace {

struct SandboxdFixture : McpFixture {
  SandboxdFixture() {
    configure({{"SANDBOX_IMAGE", "sandbox-test/busybox"},
               {"SANDBOX_NETWORK_MODE", "none"},
               {"AUTO_BUILD_SANDBOX_IMAGE", "no"}},
              {.profile = Profile::sandboxd});
    speak("2025-11-25");
  }

  Json error_from(const std::string& tool, const char* arguments) {
    return request("tools/call", {{"name", tool}, {"arguments", Json::parse(arguments)}}).at("error");
  }
};

TEST_CASE_METHOD(SandboxdFixture, "sandboxd: initialize echoes the version, or makes one up") {
  CHECK(result("initialize", {{"protocolVersion", "any"}}) == Json::parse(R"({
    "protocolVersion": "any",
    "capabilities": {
      "tools": {"listChanged": false},
      "resources": {"subscribe": false, "listChanged": false},
      "prompts": {"listChanged": false}},
    "serverInfo": {"name": "mcp-sandboxd", "version": "dev"}})"));
  check_fields(over_stdio(R"({"id":1,"method":"initialize"})").at(0).at("result"),
               {{"protocolVersion", "2025-11-25"}});
}

TEST_CASE_METHOD(SandboxdFixture, "sandboxd: a message that cannot be served is an error with its name") {
  struct Row {
    std::string line;
    int code = 0;
    std::string name;
    Json data = Json::object();
  };
  const std::vector<Row> rows{
      {"{", -32700, "parse_error"},
      {Json::array({compose("ping")}).dump(), -32700, "parse_error"},
      {compose("nothing").dump(), -32601, "method_not_found", {{"method", "nothing"}}},
      {compose("tools/call", {{"name", "nothing"}}).dump(), -32601, "tool_not_found", {{"name", "nothing"}}},
      {compose("tools/call", 7).dump(), -32602, "invalid_params"},
      {compose("tools/call", {{"name", 7}}).dump(), -32602, "invalid_params"}};
  for (const auto& row : rows) {
    CAPTURE(row.line);
    const auto error = over_stdio(row.line).at(0).at("error");
    check_fields(error, {{"code", row.code}, {"message", row.name}});
    check_fields(error.at("data"), row.data);
  }
}

TEST_CASE_METHOD(SandboxdFixture, "sandboxd: a tool's failure is an error with its name and its cause") {
  struct Row {
    const char* tool;
    const char* arguments;
    int code;
    const char* name;
    const char* cause;
  };
  const std::vector<Row> rows{
      {"run_sandbox", R"({"identifier": "chat", "commands": 7})", -32602, "invalid_arguments", "commands"},
      {"delete_sandbox", "{}", -32602, "invalid_arguments", "identifier"},
      {"run_sandbox", R"({"identifier": "no spaces", "commands": [{"shell": "true"}]})", -32000, "run_failed",
       "identifier"},
      {"run_sandbox", R"({"identifier": "chat", "commands": []})", -32000, "run_failed", "commands"}};
  for (const auto& row : rows) {
    const auto error = error_from(row.tool, row.arguments);
    CAPTURE(row.arguments, error);
    check_fields(error, {{"code", row.code}, {"message", row.name}});
    CHECK(contains(error.at("data").at("error").get<std::string>(), row.cause));
  }
}

}  // namespace
}  // namespace sandbox::testing

#include "tests/support/mcp_fixture.hpp"

namespace sandbox::testing {
namespace {

TEST_CASE_METHOD(McpFixture, "settings: the operator's defaults reach a new experiment") {
  configure({{"SANDBOX_MCP_DEFAULT_BASE_IMAGE", "alpine"},
             {"SANDBOX_MCP_DEFAULT_NETWORK_MODE", "restricted"},
             {"SANDBOX_MCP_DEFAULT_CPU_LIMIT", "0.5"},
             {"SANDBOX_MCP_DEFAULT_MEMORY_LIMIT", "300m"},
             {"SANDBOX_MCP_DEFAULT_TIMEOUT_SECONDS", "33"},
             {"SANDBOX_MCP_DEFAULT_PIDS_LIMIT", "99"}});
  check_fields(call("create_experiment"),
               {{"base_image", "alpine"},
                {"network_mode", "restricted"},
                {"resource_limits", {{"cpu", 0.5}, {"memory", "300MB"}, {"timeout", 33}, {"pids", 99}}}});
}

TEST_CASE_METHOD(McpFixture, "settings: a list is JSON or comma-separated") {
  for (const char* list : {R"(["sandbox-test", "other"])", "sandbox-test,other", "sandbox-test, other"}) {
    configure({{"SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES", list}});
    CHECK(settings.allowed_image_prefixes == Strings{"sandbox-test", "other"});
  }
}

TEST_CASE_METHOD(McpFixture,
                 "settings: a server starts with a value that fits, and names one that does not") {
  struct Row {
    std::string name;
    std::vector<const char*> valid;
    std::vector<const char*> invalid;
  };
  const std::vector<Row> rows{{"DOCKER_TIMEOUT_SECONDS", {"5", "600"}, {"4", "601", "soon", "5x"}},
                              {"IMAGE_PULL_TIMEOUT_SECONDS", {"30"}, {"29"}},
                              {"DEFAULT_CPU_LIMIT", {"0.1"}, {"0", "-1", "nan"}},
                              {"DEFAULT_MEMORY_LIMIT", {"6MB"}, {"5MB", "lots"}},
                              {"DEFAULT_NETWORK_MODE", {"Restricted"}, {"open"}},
                              {"DEFAULT_MOUNT_STRATEGY", {"read_only_bind_mount"}, {"writable"}},
                              {"MAX_CONCURRENT_EXPERIMENTS", {"1"}, {"0", "1.5"}},
                              {"MAX_WAIT_SECONDS", {"0"}, {"-1"}},
                              {"STRICT_ENV_DENYLIST", {"true", "false"}, {"perhaps"}},
                              {"ALLOWED_IMAGE_PREFIXES", {R"(["sandbox-test"])"}, {R"(["unclosed")", "[1]"}},
                              {"ALLOWED_NETWORK_MODES", {"none"}, {"none,open"}},
                              {"WORKSPACE_PATH", {"/code"}, {"code", "/"}},
                              {"LOG_LEVEL", {"debug"}, {"loud"}}};
  for (const auto& row : rows) {
    const auto name = "SANDBOX_MCP_" + row.name;
    for (const char* value : row.valid) {
      CAPTURE(name, value);
      CHECK_NOTHROW(configure({{name, value}}));
    }
    for (const char* value : row.invalid) {
      CAPTURE(name, value);
      const auto error = error_of([&] { configure({{name, value}}); });
      CHECK(name_of(error.code) == "INVALID_ARGUMENT");
      CHECK(contains(error.message, name));
    }
  }
}

}  // namespace
}  // namespace sandbox::testing

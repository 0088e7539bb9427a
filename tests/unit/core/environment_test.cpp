#include "tests/support/mcp_fixture.hpp"

namespace sandbox::testing {
namespace {

struct EnvironmentFixture : McpFixture {
  Json create_with(const Strings& allowlist) {
    return call("create_experiment", {{"environment_allowlist", allowlist}});
  }
  Environment variables_in(const Json& created) {
    return guest(created.at("experiment_id").get<std::string>()).environment;
  }
  static auto warnings_with(const Json& created, const std::string& part) {
    return std::ranges::count_if(created.at("warnings").get<Strings>(),
                                 [&](const std::string& warning) { return contains(" " + warning, part); });
  }
};

TEST_CASE_METHOD(EnvironmentFixture, "environment: credential-like names are dropped with a warning") {
  const Strings denied{"MY_SECRET",     "db_password",  "PASSWD",          "GITHUB_TOKEN", "MY_CREDENTIAL",
                       "SESSION_ID",    "COOKIE",       "BASIC_AUTH",      "SIGNING_KEY",  "TLS_CERT",
                       "SSH_AGENT_PID", "GPG_KEY",      "APIKEY",          "My_Api_Key",   "ACCESS_KEY",
                       "PRIVATE_KEY",   "DATABASE_URL", "AZURE_CLIENT_ID", "AWS_PROFILE",  "AWS_REGION"};
  Environment of_server;
  Strings literals;
  for (const auto& name : denied) {
    of_server[name] = "withheld";
    literals.push_back(name + "=withheld");
  }
  configure(of_server);
  for (const auto& allowlist : {denied, literals}) {
    const auto created = create_with(allowlist);
    CAPTURE(allowlist, created);
    check_fields(created, {{"environment_passed", Json::array()}});
    for (const auto& name : denied) CHECK(warnings_with(created, " " + name + " was dropped") == 1);
    CHECK_FALSE(contains(created.dump(), "withheld"));
    CHECK(variables_in(created).empty());
  }
}

TEST_CASE_METHOD(EnvironmentFixture, "environment: short parts of the denylist match whole words only") {
  check_fields(create_with({"CERTAINTY=x", "GIT_AUTHOR_NAME=x", "KEYBOARD=x"}),
               {{"environment_passed", Strings{"CERTAINTY", "GIT_AUTHOR_NAME", "KEYBOARD"}}});
}

TEST_CASE_METHOD(EnvironmentFixture, "environment: unset and malformed names are dropped with a warning") {
  const auto created = create_with({"NEVER_SET", "1ST=x", "TWO WORDS=x", "=x"});
  check_fields(created, {{"environment_passed", Json::array()}});
  CHECK(warnings_with(created, "NEVER_SET") == 1);
  CHECK(warnings_with(created, "malformed") == 3);
}

TEST_CASE_METHOD(EnvironmentFixture, "environment: the operator can turn the denylist off") {
  configure({{"SANDBOX_MCP_STRICT_ENV_DENYLIST", "false"}});
  CHECK(variables_in(create_with({"MY_TOKEN=passed"})) == Environment{{"MY_TOKEN", "passed"}});
}

}  // namespace
}  // namespace sandbox::testing

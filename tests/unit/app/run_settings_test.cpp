#include "app/settings/configuration.hpp"
#include "core/policy/runs.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

app::Configuration under_profile(Environment variables, std::vector<const char*> words = {}) {
  variables.insert(
      {{"HOME", "/home/dev"}, {"SANDBOX_MCP_PROFILE", "sandboxd"}, {"SANDBOX_IMAGE", "sandbox-test/debian"}});
  words.insert(words.begin(), "sandbox-mcp");
  return app::read_configuration(
      variables, app::parse_command_line(static_cast<int>(words.size()), words.data()).value());
}

std::string profile_refusal(const Environment& variables) {
  const auto error = error_of([&] { under_profile(variables); });
  CHECK(name_of(error.code) == "INVALID_ARGUMENT");
  return error.message;
}

TEST_CASE("run settings: runs follow the general settings, and unprefixed names mean nothing") {
  const auto read = app::read_configuration({{"HOME", "/home/dev"},
                                             {"SANDBOX_MCP_DEFAULT_BASE_IMAGE", "sandbox-test/busybox"},
                                             {"SANDBOX_MCP_DEFAULT_NETWORK_MODE", "restricted"},
                                             {"SANDBOX_MCP_DEFAULT_MEMORY_LIMIT", "16GB"},
                                             {"SANDBOX_MCP_SANDBOX_CAPABILITIES", "KILL"},
                                             {"SANDBOX_NETWORK_MODE", "host"},
                                             {"PORT", "1"}});
  CHECK(name_of(read.settings.profile) == "standard");
  CHECK(name_of(read.transport) == "stdio");
  CHECK(name_of(read.settings.tools) == "all");
  CHECK(read.http.host == "127.0.0.1");
  CHECK(read.http.port == 8000);
  CHECK(read.settings.mcp_path == "/mcp");
  CHECK_FALSE(read.http.auth_token.has_value());
  const auto& runs = read.settings.runs;
  CHECK(runs.image == "sandbox-test/busybox");
  CHECK_FALSE(runs.builds_image);
  CHECK(name_of(runs.network_mode) == "restricted");
  CHECK(runs.privileges.added == Strings{"KILL"});
  CHECK(runs.limits.memory_bytes == 8 * kGiB);
  CHECK(runs.denylist.empty());
  CHECK(runs.artifacts_dir == read.settings.state_dir + "/runs");
}

TEST_CASE(
    "run settings: a flag wins over a prefixed name, that over a plain one, and that over a general one") {
  const Environment variables{{"PORT", "1"},
                              {"SANDBOX_MCP_PORT", "2"},
                              {"SANDBOX_MCP_TOOLS", "all"},
                              {"MCP_PATH", "/plain/"},
                              {"SANDBOX_NETWORK_MODE", "host"},
                              {"SANDBOX_MCP_SANDBOX_NETWORK_MODE", "none"},
                              {"DEFAULT_PIDS", "99"},
                              {"SANDBOX_MCP_DEFAULT_PIDS_LIMIT", "88"},
                              {"SANDBOX_MCP_DEFAULT_CPU_LIMIT", "0.5"},
                              {"DEFAULT_COMMAND_TIMEOUT_MS", "1500"},
                              {"DENYLIST_PATTERNS", "[a-z]x, y"},
                              {"SANDBOX_CAP_ADD", "cap_kill,Kill,net_raw"}};
  const auto read = under_profile(variables);
  CHECK(read.http.port == 2);
  CHECK(read.settings.mcp_path == "/plain");
  const auto& runs = read.settings.runs;
  CHECK(name_of(runs.network_mode) == "none");
  CHECK(runs.limits.pids == 99);
  CHECK(runs.limits.cpu == 0.5);
  CHECK(runs.limits.timeout_seconds == 2);
  CHECK(runs.denylist == Strings{"[a-z]x", "y"});
  CHECK(runs.privileges.added == Strings{"KILL", "NET_RAW"});

  const auto flagged = under_profile(variables, {"--check", "--port", "3", "--path", "/f", "--host", "::1",
                                                 "--tools", "runs", "--transport", "stdio"});
  CHECK(name_of(flagged.settings.tools) == "runs");
  CHECK(name_of(flagged.transport) == "stdio");
  CHECK(flagged.http.host == "::1");
  CHECK(flagged.http.port == 3);
  CHECK(flagged.settings.mcp_path == "/f");
  CHECK(under_profile(variables, {"--profile", "standard"}).settings.runs.limits.pids == 88);
  CHECK(name_of(under_profile({{"SANDBOX_MCP_DEFAULT_NETWORK_MODE", "none"}}).settings.runs.network_mode) ==
        "none");
}

TEST_CASE("run settings: a plain list may be JSON, and one with no items is the default") {
  CHECK(under_profile({{"DENYLIST_PATTERNS", R"(["a{1,2}"])"}}).settings.runs.denylist == Strings{"a{1,2}"});
  for (const char* name : {"DENYLIST_PATTERNS", "SANDBOX_MCP_DENYLIST_PATTERNS"}) {
    CHECK(under_profile({{name, ","}}).settings.runs.denylist.size() == 4);
  }
  CHECK(under_profile({{"SANDBOX_CAP_DROP", ","}}).settings.runs.privileges.dropped == Strings{"ALL"});
}

TEST_CASE("run settings: a plain value that does not parse only warns, and a prefixed one is refused") {
  const Environment bad{{"PORT", "http"},
                        {"DEFAULT_TTL_SECONDS", "0"},
                        {"SANDBOX_NO_NEW_PRIVILEGES", "maybe"},
                        {"DEFAULT_CPU_CORES", "-1"}};
  const auto read = under_profile(bad);
  CHECK(read.http.port == 8080);
  CHECK(choose_ttl(std::nullopt, read.settings).count() == 3600);
  CHECK(read.settings.runs.privileges.no_new_privileges);
  CHECK(read.settings.runs.limits.cpu == 1);
  std::string logged;
  for (const auto& [event, fields] : read.notes.warnings) {
    logged += log::render(log::Format::json, log::Level::warning, event, fields);
  }
  for (const auto& variable : bad) {
    CAPTURE(variable.first, logged);
    CHECK(contains(logged, R"("invalid_variable_ignored","name":")" + variable.first + '"'));
    const auto prefixed = "SANDBOX_MCP_" + variable.first;
    CHECK(
        contains(profile_refusal({{prefixed, variable.second}}), prefixed + " is '" + variable.second + "'"));
  }
}

TEST_CASE("run settings: some values stop start-up, with or without the prefix") {
  struct Row {
    std::string name;
    std::string value;
    std::string cause;
  };
  const std::vector<Row> rows{{"SANDBOX_IMAGE", "", "SANDBOX_IMAGE is required"},
                              {"SANDBOX_IMAGE", "no image", "must be an image"},
                              {"SANDBOX_BACKEND", "nomad", "docker, kubernetes"},
                              {"SANDBOX_NETWORK_MODE", "Host", "never shares"},
                              {"SANDBOX_NETWORK_MODE", "container:other", "never shares"},
                              {"SANDBOX_CAP_ADD", "KILL,FLY", "'FLY' is none"},
                              {"SANDBOX_CAP_DROP", "FLY", "'FLY' is none"},
                              {"DENYLIST_PATTERNS", "fine,(open", "'(open' is none"},
                              {"MCP_PATH", "mcp", "a leading /"},
                              {"MCP_PATH", "/metrics", "a path such as"}};
  for (const auto& row : rows) {
    for (const auto& message : {profile_refusal({{row.name, row.value}}),
                                profile_refusal({{row.name, ""}, {"SANDBOX_MCP_" + row.name, row.value}})}) {
      CAPTURE(row.name, row.value, message);
      CHECK(contains(message, row.cause));
    }
  }
}

TEST_CASE("run settings: the check of capability names can be turned off") {
  for (const auto& off : Environment{{"SANDBOX_CAPS_STRICT", "no"}, {"SANDBOX_CAPS_BYPASS_CHECK", "on"}}) {
    CHECK(under_profile({off, {"SANDBOX_CAP_ADD", "fly"}}).settings.runs.privileges.added == Strings{"FLY"});
  }
}

}  // namespace
}  // namespace sandbox::testing

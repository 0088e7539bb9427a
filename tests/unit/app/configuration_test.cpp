#include "app/settings/configuration.hpp"

#include "app/settings/env_file.hpp"
#include "docker/endpoints.hpp"
#include "docker/hardening.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

Settings with(const std::string& name, const std::string& value) {
  return app::read_configuration({{"HOME", "/home/dev"}, {"SANDBOX_MCP_" + name, value}}).settings;
}

}  // namespace

TEST_CASE("an env file is read as people write it") {
  const auto variables = app::parse_env_file(
      "\xEF\xBB\xBF# comment\r\nexport A=1\r\n\r\n B = two words # why\nC=\"a \\\"#b\\\"\" # "
      "why\nD='$HOME'\nE=\nF=x#y\nG=[\"a\", \"b\"]\nH= # none",
      "file");
  CHECK(variables == Environment{{"A", "1"},
                                 {"B", "two words"},
                                 {"C", "a \"#b\""},
                                 {"D", "$HOME"},
                                 {"E", ""},
                                 {"F", "x#y"},
                                 {"G", R"(["a", "b"])"},
                                 {"H", ""}});
  for (const std::string line : {"hunter2", "A=\"hunter2", "A='x' hunter2", "# x\rA=hunter2"}) {
    const auto message = error_of([&] { app::parse_env_file("OK=1\n" + line, "file"); }).message;
    CHECK(message.starts_with("Line 2 of file"));
    CHECK_FALSE(contains(message, "hunter2"));
  }
}

TEST_CASE("settings take their usual spellings") {
  CHECK(with("ALLOWED_IMAGE_PREFIXES", "a, b,").allowed_image_prefixes == Strings{"a", "b"});
  CHECK(with("ALLOWED_IMAGE_PREFIXES", R"(["a","b"])").allowed_image_prefixes == Strings{"a", "b"});
  CHECK(with("ALLOWED_PROJECT_ROOTS", "~/code/").allowed_project_roots == Strings{"/home/dev/code"});
  CHECK(with("SANDBOX_CAPABILITIES", "cap_chown,Kill").capabilities == Strings{"CHOWN", "KILL"});
  CHECK(with("SNAPSHOT_EXCLUDES", "data/,./tmp").snapshot_excludes == Strings{"data", "tmp"});
  CHECK(with("DEFAULT_NETWORK_MODE", "Restricted").default_network_mode == NetworkMode::restricted);
  CHECK(with("ALLOW_ANY_IMAGE", "Yes").allow_any_image);
  CHECK(with("MAX_WAIT_SECONDS", "0").max_wait_seconds == 0);
  CHECK(with("IDLE_MINUTES", "0.5").idle_limit == std::chrono::seconds(30));
  CHECK(with("EXPIRE_DAYS", "0").expire_after.count() == 0);
  CHECK(with("NETWORK_POOL", "172.31.8.0/21").network_pool.part(29, 257).text() == "172.31.8.8/29");
  CHECK(with("STATE_DIR", "").state_dir == "/home/dev/.sandbox-mcp");
}

TEST_CASE("an empty variable never lifts a restriction, and a misspelt one is noticed") {
  CHECK(with("DENIED_PROJECT_ROOTS", " ").denied_project_roots.size() ==
        Settings().denied_project_roots.size());
  CHECK(app::read_configuration({{"SANDBOX_MCP_MAX_CPU", "1"}}).unknown_variables ==
        Strings{"SANDBOX_MCP_MAX_CPU"});
}

TEST_CASE("a value that does not fit names its variable") {
  const Environment bad{{"MAX_CPU_LIMIT", "nan"},
                        {"DOCKER_TIMEOUT_SECONDS", "4"},
                        {"MAX_MEMORY_LIMIT", "lots"},
                        {"ALLOW_ANY_IMAGE", "maybe"},
                        {"ALLOWED_PROJECT_ROOTS", "[1]"},
                        {"WORKSPACE_PATH", "/"},
                        {"SANDBOX_CAPABILITIES", "all"},
                        {"ALLOWED_NETWORK_MODES", "none,host"},
                        {"BACKEND", "other"},
                        {"IDLE_MINUTES", "-1"},
                        {"STATE_DIR", "$HOME/state"},
                        {"DENIED_PROJECT_ROOTS", "/a,/home/${USER}"},
                        {"EXPIRE_DAYS", "1e-12"},
                        {"NETWORK_POOL", "10.0.0.1/8"}};
  for (const auto& variable : bad) {
    CHECK(error_of([&] {
            with(variable.first, variable.second);
          }).message.starts_with("SANDBOX_MCP_" + variable.first + " is"));
  }
}

TEST_CASE("a backend is chosen in any letter case, brings its traits, and leaves no variable unknown") {
  const auto pods = app::read_configuration({{"SANDBOX_MCP_BACKEND", " Kubernetes"}}).settings;
  CHECK(pods.backend_name == "kubernetes");
  CHECK(!pods.backend.has_named_networks);
  const auto containers = app::read_configuration({{"SANDBOX_MCP_KUBERNETES_CONTEXT", "a"}});
  CHECK(containers.settings.backend.has_named_networks);
  CHECK(containers.unknown_variables.empty());
  CHECK(error_of([] { with("BACKEND", "other"); }).message.find("one of docker, kubernetes") !=
        std::string::npos);
}

TEST_CASE("each of mcp-sandboxd's variables reaches its setting, with or without the prefix") {
  const Environment values{{"SANDBOX_IMAGE", "a"},
                           {"DEFAULT_MEMORY_MB", "64"},
                           {"DEFAULT_STDOUT_MAX_BYTES", "1"},
                           {"DEFAULT_STDERR_MAX_BYTES", "2"},
                           {"DEFAULT_AWAIT_TIMEOUT_MS", "3"},
                           {"DEFAULT_TTL_SECONDS", "4"},
                           {"MAX_TTL_SECONDS", "5"},
                           {"REAPER_INTERVAL_MS", "6"},
                           {"MAX_RUNS", "7"},
                           {"ARTIFACTS_MAX_EXTRACT_BYTES", "8"},
                           {"ARTIFACTS_MAX_EXTRACT_FILES", "9"},
                           {"ARTIFACTS_MAX_EXTRACT_FILE_BYTES", "0"},
                           {"DEFAULT_AWAIT_COMPLETION", "y"},
                           {"AUTO_BUILD_SANDBOX_IMAGE", "n"},
                           {"CORS_ALLOW_ORIGINS", "http://a, http://b"},
                           {"DEBUG_UI_ENABLED", "1"},
                           {"LOG_HTTP_REQUESTS", "on"},
                           {"LOG_MCP_REQUESTS", "yes"},
                           {"LOG_TOOLCALLS", "true"},
                           {"TOOL_DESC_RUN_SANDBOX_OVERRIDE", "Run."},
                           {"TOOL_DESC_DELETE_SANDBOX_APPEND", "Mind."}};
  for (const std::string prefix : {"", "SANDBOX_MCP_"}) {
    Environment environment;
    for (const auto& [name, value] : values) environment[prefix + name] = value;
    const auto read = app::read_configuration(environment, {.is_named_sandboxd = true});
    const auto& runs = read.settings.runs;
    CHECK(read.unknown_variables.empty());
    CHECK(std::vector{runs.limits.memory_bytes, runs.max_stdout_bytes, runs.max_stderr_bytes,
                      runs.await_timeout.count(), runs.default_ttl.count(), runs.max_ttl.count(),
                      runs.reaper_interval.count(), runs.max_runs, runs.max_artifact_total_bytes,
                      runs.max_artifact_files, runs.max_artifact_file_bytes} ==
          std::vector<std::int64_t>{64 * kMiB, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0});
    CHECK((runs.awaits_completion && !runs.builds_image));
    CHECK(read.http.allowed_origins == Strings{"http://a", "http://b"});
    CHECK((read.http.has_debug_page && read.http.logs_http_requests && read.http.logs_mcp_requests));
    CHECK(runs.description_overrides == Environment{{"run_sandbox", "Run."}});
    CHECK(runs.description_additions == Environment{{"delete_sandbox", "Mind."}});

    environment[prefix + "TOOL_DESC_OVERRIDES_ENABLED"] = "false";
    CHECK(app::read_configuration(environment, {.is_named_sandboxd = true})
              .settings.runs.description_overrides.empty());
  }
}

TEST_CASE("a named engine is the only one tried") {
  Settings settings{.home = "/home/dev"};
  CHECK(docker::candidate_hosts(settings).at(1) == "unix:///home/dev/.docker/run/docker.sock");
  settings.environment["DOCKER_HOST"] = "unix:///plain";
  CHECK(docker::candidate_hosts(settings) == Strings{"unix:///plain"});
  settings.docker_host = "unix:///ours";
  CHECK(docker::candidate_hosts(settings) == Strings{"unix:///ours"});
}

TEST_CASE("the sandboxd profile looks for an engine where mcp-sandboxd does") {
  Settings settings{.environment = {{"XDG_RUNTIME_DIR", "/run/user/7"}, {"DOCKER_CONTEXT", "other"}},
                    .reads_docker_contexts = false};
  CHECK(docker::candidate_hosts(settings) ==
        Strings{"unix:///run/user/7/podman/podman.sock", "unix:///run/user/7/docker.sock",
                "unix:///run/podman/podman.sock", "unix:///var/run/docker.sock", "unix:///run/docker.sock"});
  settings.environment["DOCKER_HOST"] = "unix:///plain";
  CHECK(docker::candidate_hosts(settings) == Strings{"unix:///plain"});
}

TEST_CASE("the API version is one that the engine accepts") {
  CHECK(docker::choose_api_version("1.12", "1.41") == "1.41");
  CHECK(docker::choose_api_version("1.44", "1.52") == "1.44");
  CHECK(docker::choose_api_version("1.50", "1.60") == "1.50");
  CHECK(docker::choose_api_version("1.12", "1.40") == std::nullopt);
}

TEST_CASE("a limit that the engine lowers or cannot enforce is named") {
  Strings warnings;
  CHECK(docker::enforceable_limits({.cpu = 4}, {}, {{"NCPU", 2}, {"MemoryLimit", true}, {"PidsLimit", false}},
                                   warnings)
            .cpu == 2);
  REQUIRE(warnings.size() == 2);
  CHECK(contains(warnings[1], "pids limit"));

  const SandboxSpec spec{.ref = {.sandbox = Sandbox{}, .limits = {.cpu = 1}}};
  for (const bool can_enforce : {true, false}) {
    CHECK(docker::container_request(spec, {}, "", {{"CpuCfsQuota", can_enforce}})
              .at("HostConfig")
              .contains("NanoCpus") == can_enforce);
  }
}

}  // namespace sandbox::testing

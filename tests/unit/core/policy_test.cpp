#include "core/base/log.hpp"
#include "core/policy/admission.hpp"
#include "core/policy/environment.hpp"
#include "core/policy/images.hpp"
#include "core/policy/paths.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {

TEST_CASE("sizes are read as people write them, and echoed in one form") {
  for (const char* text : {"2g", "2GB", "2 GiB", " 2048m ", "2147483648", "2147483648b", "2.0gb"}) {
    CHECK(parse_byte_size(text) == 2 * kGiB);
  }
  for (const char* text : {"", "gb", "-1g", "2 gigs", "1,5g", "1e3", "2ib"}) {
    CHECK(parse_byte_size(text) == std::nullopt);
  }
  CHECK(parse_byte_size("99999999999999999999999t") > 1000 * kGiB);
  CHECK(format_byte_size(1536 * kMiB) == "1.5GB");
  CHECK(format_byte_size(512 * kMiB) == "512MB");
  CHECK(format_byte_size(1'000'000) == "976.56KB");
}

TEST_CASE("a limit at its ceiling passes, and one above is clamped with a warning") {
  const Settings settings;
  CHECK(plan_experiment({.cpu_limit = 4, .memory_limit = "8g", .timeout = 1800}, settings)
            .experiment.warnings.empty());
  const auto clamped =
      plan_experiment({.cpu_limit = 4.5, .memory_limit = "9g", .timeout = 1801}, settings).experiment;
  CHECK(clamped.limits.cpu == 4);
  CHECK(clamped.limits.memory_bytes == 8 * kGiB);
  CHECK(clamped.limits.timeout_seconds == 1800);
  CHECK(clamped.warnings.size() == 3);
  CHECK(plan_experiment({.memory_limit = "6m"}, settings).experiment.limits.memory_bytes == 6 * kMiB);
  for (const auto& wish :
       {ExperimentWish{.cpu_limit = 0}, {.memory_limit = "5.9m"}, {.timeout = 0}, {.mount_strategy = "rw"}}) {
    CHECK(code_of([&] { plan_experiment(wish, settings); }) == "POLICY_VIOLATION");
  }
}

TEST_CASE("an image must be an allowed name, or lie under one") {
  const Settings settings{.allowed_image_prefixes = {"node", "registry.example/team"}};
  const auto digest = "@sha256:" + std::string(64, 'a');
  for (const auto& image :
       Strings{"node", "node:22-slim", "node:22" + digest, "library/node", "registry.example/team/app:1"}) {
    CHECK_NOTHROW(check_image(image, settings));
  }
  for (const auto& image : Strings{"", "nodejs", "node-evil", "evil/node", "node.example/x", "node:5000/x",
                                   "Node", "node:", "node/../x", "node@sha256:abc", "node?x=1", "node\n",
                                   "registry.example/teammate", "library/registry.example/team"}) {
    CAPTURE(image);
    CHECK(code_of([&] { check_image(image, settings); }) == "INVALID_IMAGE");
  }
  CHECK(parse_image("localhost:5000/app").version == "latest");
  CHECK("@" + parse_image("node:22" + digest).version == digest);
}

TEST_CASE("names that look like credentials are denied, and their lookalikes are not") {
  for (const char* name : {"GH_TOKEN", "db_password", "MY_APIKEY", "api-key", "AWS_REGION", "SSH_AUTH_SOCK",
                           "DOCKER_AUTH_CONFIG", "DATABASE_URL", "AZURE_TENANT_ID", "TLS_CERT",
                           "GOOGLE_APPLICATION_CREDENTIALS", "PGPASSWORD"}) {
    CAPTURE(name);
    CHECK(looks_like_credential(name));
  }
  for (const char* name : {"GIT_AUTHOR_NAME", "CI", "NODE_ENV", "UNCERTAINTY", "KEYBOARD", "LAWS_FILE"}) {
    CAPTURE(name);
    CHECK_FALSE(looks_like_credential(name));
  }
}

TEST_CASE("variables are passed or dropped with a warning that shows no value") {
  Settings settings{.environment = {{"LANG", "C"}, {"MY_TOKEN", "hunter2"}}};
  const Strings wanted{"LANG", "A=b=c", "EMPTY=", "UNSET", "MY_TOKEN", "SECRET=hunter2", "hunter2!"};
  Strings warnings;
  CHECK(choose_environment(wanted, settings, warnings) ==
        Environment{{"LANG", "C"}, {"A", "b=c"}, {"EMPTY", ""}});
  CHECK(warnings.size() == 4);
  settings.strict_env_denylist = false;
  CHECK(choose_environment(wanted, settings, warnings).at("MY_TOKEN") == "hunter2");
  CHECK_FALSE(contains(join(warnings, ""), "hunter2"));
}

TEST_CASE("secret names are known in any case and with any bytes") {
  for (const char* name : {".env", ".ENV.local", "Server.PEM", "id_rsa.pub", ".ssh", "service-account-1.json",
                           "a\nb.key", "\xff.p12"}) {
    CHECK(is_secret_name(name));
  }
  for (const char* name : {".envrc", "env", "key.js", "monkey", ".npmrc"}) CHECK_FALSE(is_secret_name(name));
}

TEST_CASE("projects may not come from protected places, nor contain the home folder") {
  Settings settings{.home = "/home/dev", .state_dir = "/home/dev/.state"};
  for (const char* path :
       {"/", "/home", "/home/dev", "/etc", "/etc/nginx", "/proc/1", "/home/dev/.state/artifacts"}) {
    CHECK(code_of([&] { check_project_root(path, settings); }) == "UNAUTHORIZED_PATH");
  }
  CHECK_NOTHROW(check_project_root("/etcetera", settings));
  settings.allowed_project_roots = {"/srv/code"};
  CHECK_NOTHROW(check_project_root("/srv/code/app", settings));
  CHECK(code_of([&] { check_project_root("/srv/code2", settings); }) == "UNAUTHORIZED_PATH");
}

TEST_CASE("paths are confined to the workspace") {
  CHECK(confine("a//./b/../c", "/workspace") == "a/c");
  CHECK(confine("/workspace/a", "/workspace") == "a");
  CHECK(confine(".", "/workspace").empty());
  for (const char* path : {"", " ", "..", "a/../../x", "/workspace2/a", "/"}) {
    CHECK(code_of([&] { confine(path, "/workspace"); }) == "UNAUTHORIZED_PATH");
  }
}

TEST_CASE("a job takes a command or argv, and shows argv as one would type it") {
  const Settings settings;
  const auto experiment = plan_experiment({}, settings).experiment;
  const auto plan = [&](const JobWish& wish) {
    return plan_job(wish, JobKind::command, experiment, settings);
  };
  CHECK(plan({.argv = {"echo", "it's", "", "a b"}}).command == R"(echo 'it'\''s' '' 'a b')");
  CHECK(plan({.command = "x", .timeout = 0}).timeout_seconds == 120);
  CHECK(plan({.command = "x", .timeout = 9999}).warnings.size() == 1);
  CHECK(code_of([&] { plan({.command = " "}); }) == "INVALID_ARGUMENT");
  CHECK(code_of([&] { plan({.command = "x", .argv = {"y"}}); }) == "INVALID_ARGUMENT");
  CHECK(code_of([&] { plan({.command = "x", .workdir = "/etc"}); }) == "UNAUTHORIZED_PATH");
}

TEST_CASE("log lines are redacted, and hold no control characters") {
  const auto format = GENERATE(log::Format::json, log::Format::console);
  const auto line = log::render(
      format, log::Level::info, "event",
      {{"api_token", "hunter2"}, {"hosts", Strings{"tcp://me:hunter2@host"}}, {"note", "a\n\x1b[2J\xff"}});
  CHECK_FALSE(contains(line, "hunter2"));
  CHECK(contains(line, "tcp://***redacted***@host"));
  CHECK(contains(line, R"(a\n\u001b[2J\ufffd)"));
}

}  // namespace sandbox::testing

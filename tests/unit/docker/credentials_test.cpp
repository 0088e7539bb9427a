#include "docker/credentials.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include <fcntl.h>

#include "core/base64.hpp"
#include "core/os/helper_program.hpp"
#include "docker/json.hpp"
#include "guest/descriptor.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::docker {
namespace {

using namespace std::chrono_literals;
using namespace testing;

struct Keychain {
  TemporaryFolder home;
  Settings settings{.home = home.path(), .environment = {{"PATH", home / "bin:/usr/bin:/bin"}}};

  void configure(const std::string& config) const { home.write(".docker/config.json", config); }
  void install(const std::string& name, const std::string& script) const {
    home.write("bin/" + name, "#!/bin/sh\n" + script);
    std::filesystem::permissions(home / ("bin/" + name), std::filesystem::perms::owner_all);
  }
  /// What the engine would read.
  Json sent_to(const std::string& registry) const {
    auto header = find_login(registry, settings).header;
    CHECK(header.find_first_of("+/\r\n") == std::string::npos);
    std::ranges::replace(header, '-', '+');
    std::ranges::replace(header, '_', '/');
    return parse_json(from_base64(header).value());
  }
  std::string password_for(const std::string& registry) const {
    return field<std::string>(sent_to(registry), "/password", "none");
  }
  os::HelperResult run(const std::string& script, std::chrono::milliseconds timeout = 30s) const {
    install("helper", script);
    return os::run_helper({{{"helper", "get"}, settings.environment}, "asked", timeout, 100});
  }
};

TEST_CASE("base64 agrees with RFC 4648") {
  for (const auto& [bytes, text] :
       {std::pair{"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foo", "Zm9v"}, {"foobar", "Zm9vYmFy"}}) {
    CHECK(to_base64(bytes, Base64::standard) == text);
    CHECK(from_base64(text) == bytes);
  }
  CHECK(to_base64("\xfb\xff", Base64::url) == "-_8=");
  CHECK(from_base64("+/\n8=\n") == "\xfb\xff");
  CHECK_FALSE(from_base64("Zg==Zg=="));
}

TEST_CASE("an image's registry is its first part, if that reads as a host") {
  for (const char* name : {"node", "a.b", "localhost", "team/app", "docker.io/node", "index.docker.io/a/b"}) {
    CHECK(registry_of(name) == "docker.io");
  }
  for (const std::string host : {"localhost", "host:5000", "docker.io.example", "Host"}) {
    CHECK(registry_of(host + "/team/app") == host);
  }
}

TEST_CASE_METHOD(Keychain, "a login goes to its own host and port, and to no other") {
  configure(R"({"auths": {"https://index.docker.io/v1/": {"password": "hub"},
                          "https://a.example/v2/": {"password": "url"},
                          "b.example:5000": {"password": "exact"},
                          "http://b.example:5000": {"password": "older"},
                          "empty.example": {}}})");
  CHECK(password_for("docker.io") == "hub");
  CHECK(password_for("a.example") == "url");
  CHECK(password_for("b.example:5000") == "exact");
  for (const char* other : {"a.example:5000", "b.example", "a.example.org", "x.a.example", "empty.example"}) {
    CHECK(password_for(other) == "none");
  }
}

TEST_CASE_METHOD(Keychain, "a password may hold colons and line breaks") {
  const auto auth = to_base64("me:a:b\r\nX: ~~~???", Base64::standard);
  configure(R"({"auths": {"a.example": {"auth": ")" + auth + R"("}}})");
  CHECK(password_for("a.example") == "a:b\r\nX: ~~~???");
}

TEST_CASE_METHOD(Keychain, "a registry's own helper wins, and an empty one means the file") {
  for (const std::string name : {"own", "shared"}) {
    install("docker-credential-" + name, R"x(echo "{\"Secret\": \")x" + name + R"x( $1 $(cat)\"}")x");
  }
  configure(R"({"credsStore": "shared", "credHelpers": {"a.example": "own", "b.example": ""},
                "auths": {"b.example": {"password": "file"}}})");
  CHECK(password_for("a.example") == "own get a.example");
  CHECK(password_for("b.example") == "file");
  CHECK(password_for("docker.io") == "shared get https://index.docker.io/v1/");
}

TEST_CASE_METHOD(Keychain, "a source that makes no sense is a problem, told without its contents") {
  install("docker-credential-text", "echo hunter2");
  install("docker-credential-typed", R"(echo '{"Secret": ["hunter2"]}')");
  install("docker-credential-killed", "kill -9 $$");
  for (const auto& [config, problem] : std::vector<std::pair<std::string, std::string>>{
           {R"({"credsStore": "text"})", "docker-credential-text printed something that is not a login"},
           {R"({"credsStore": "typed"})", "docker-credential-typed printed an unexpected array"},
           {R"({"credsStore": "killed"})", "exited with 137"},
           {R"({"credsStore": "x/../docker-credential-text"})", "is not a program's name"},
           {R"({"auths": {"a.example": {"auth": "hunter2!"}}})", "not user:password in base64"},
           {R"({"auths": {"a.example": {"password": ")" + std::string(40'000, 'x') + "\"}}}", "too long"}}) {
    configure(config);
    const auto login = find_login("a.example", settings);
    INFO(login.problem);
    CHECK(login.header.empty());
    CHECK(contains(login.problem, problem));
    CHECK_FALSE(contains(login.problem, "hunter2"));
  }
}

TEST_CASE("a secret is hidden whole, cut short or short") {
  const Login login{.secrets = {"0123456789abcdef", "pin"}};
  CHECK(login.redact("a 0123456789abcdef, a pin and 0123456789") == "a ***, a *** and ***");
}

TEST_CASE_METHOD(Keychain, "a helper gets the server's variables, and not its folder or descriptors") {
  settings.environment["PROFILE"] = "work";
  const Descriptor inheritable(::fcntl(STDERR_FILENO, F_DUPFD, 200));
  const auto held = "/proc/$$/fd/" + std::to_string(inheritable.get());
  const auto result = run("echo $1 $(cat) $PROFILE $(pwd); echo noise >&2; test -L " + held);
  CHECK(result.output == "get asked work /\n");
  CHECK(result.exit_code == 1);
}

TEST_CASE_METHOD(Keychain, "a helper is not looked for in a relative folder") {
  settings.environment["PATH"] = std::filesystem::relative(home.path()).string() + "/bin";
  CHECK_THROWS_WITH(run("true"), "is not on the server's PATH");
}

TEST_CASE_METHOD(Keychain, "a helper may print up to the limit") {
  CHECK(run("head -c 100 /dev/zero").output.size() == 100);
  CHECK_THROWS_WITH(run("head -c 101 /dev/zero"), "printed more than 100B");
  CHECK_THROWS_WITH(run("sleep 600", 50ms), "gave no answer within 0.05 s");
}

TEST_CASE_METHOD(Keychain, "what a helper started lives on after its answer, and dies with it past a limit") {
  const bool floods = GENERATE(false, true);
  const auto script = "sleep 600 & echo $! >" + home / "pid" + (floods ? "; yes" : "; echo done");
  if (floods) CHECK_THROWS_AS(run(script), os::HelperError);
  if (!floods) CHECK(run(script).output == "done\n");

  const int pid = std::stoi(home.read("pid"));
  // Not `kill`, which also finds a zombie that nobody has reaped.
  const auto is_alive = [pid] {
    return ::access(("/proc/" + std::to_string(pid) + "/cwd").c_str(), F_OK) == 0;
  };
  for (int turn = 0; floods && is_alive() && turn < 3000; ++turn) std::this_thread::sleep_for(10ms);
  CHECK(is_alive() == !floods);
  if (is_alive()) ::kill(pid, SIGKILL);
}

}  // namespace
}  // namespace sandbox::docker

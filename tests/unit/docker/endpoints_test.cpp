#include "docker/endpoints.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/helpers.hpp"

namespace sandbox::docker {
namespace {

using namespace testing;

struct User {
  TemporaryFolder home;
  Settings settings{.home = home.path()};

  Strings hosts() const { return choose_engine(settings).hosts; }
  std::string refusal() const {
    const auto error = error_of([&] { choose_engine(settings); });
    CHECK(error.code == ErrorCode::docker_unavailable);
    return error.message;
  }
  void add_context(const std::string& name, const std::string& host) const {
    home.write(".docker/contexts/meta/" + name + "-id/meta.json",
               R"({"Name": ")" + name + R"(", "Endpoints": {"docker": {"Host": ")" + host + R"("}}})");
  }
};

TEST_CASE_METHOD(User, "with nothing chosen the usual sockets are tried, the system's first") {
  const auto own = "unix://" + home.path();
  const auto runtime = "unix:///run/user/" + std::to_string(::geteuid());
  CHECK(hosts() == Strings{"unix:///var/run/docker.sock", own + "/.docker/run/docker.sock",
                           own + "/.orbstack/run/docker.sock", own + "/.colima/default/docker.sock",
                           own + "/.rd/docker.sock", own + "/.docker/desktop/docker.sock",
                           own + "/.config/colima/default/docker.sock", runtime + "/docker.sock",
                           runtime + "/podman/podman.sock", "unix:///run/podman/podman.sock"});
  CHECK(choose_engine(settings).chosen_by.empty());

  settings.environment = {{"XDG_RUNTIME_DIR", "/session"}, {"XDG_CONFIG_HOME", "relative"}};
  CHECK(hosts().at(7) == "unix:///session/docker.sock");
  CHECK(hosts().at(6) == own + "/.config/colima/default/docker.sock");
}

TEST_CASE_METHOD(User, "a damaged config.json matters only when nothing else chooses") {
  home.write(".docker/config.json", GENERATE("{", "[]", R"({"currentContext": 5})", R"({"auths": []})"));
  CHECK(contains(refusal(), home / ".docker/config.json cannot be used"));
  settings.environment["DOCKER_HOST"] = " unix:///named\n";
  CHECK(hosts() == Strings{"unix:///named"});
}

TEST_CASE_METHOD(User, "an empty config.json, or a pipe in its place, chooses nothing") {
  const auto usual = hosts();
  home.write(".docker/config.json", "\n");
  CHECK(hosts() == usual);
  std::filesystem::remove(home / ".docker/config.json");
  REQUIRE(::mkfifo((home / ".docker/config.json").c_str(), 0600) == 0);
  CHECK(hosts() == usual);
}

TEST_CASE_METHOD(User, "a config.json may have 4 MB") {
  home.write(".docker/config.json", "{}" + std::string(4 * kMiB - 2, ' '));
  CHECK(hosts().size() > 1);
  home.write(".docker/config.json", "{}" + std::string(4 * kMiB - 1, ' '));
  CHECK(contains(refusal(), "larger than 4MB"));
}

TEST_CASE_METHOD(User, "a damaged context spoils no other") {
  add_context("good", "unix:///good");
  home.write(".docker/contexts/meta/a/meta.json", R"({"Name": "cut)");
  home.write(".docker/contexts/meta/b/meta.json", R"({"Name": "odd", "Endpoints": {"docker": {"Host": 1}}})");
  home.write(".docker/contexts/meta/stray", "");
  settings.environment["DOCKER_CONTEXT"] = "good";
  CHECK(hosts() == Strings{"unix:///good"});
  settings.environment["DOCKER_CONTEXT"] = "odd";
  CHECK(contains(refusal(), "'odd', which is missing or damaged"));
}

TEST_CASE_METHOD(User, "the TLS variables apply to a TCP host, and not to a socket") {
  settings.environment = {{"DOCKER_TLS_VERIFY", "1"}, {"DOCKER_HOST", "unix:///socket"}};
  CHECK(hosts() == Strings{"unix:///socket"});
  settings.environment["DOCKER_HOST"] = "tcp://engine:2376";
  const auto choice = choose_engine(settings);
  CHECK(choice.certificates == home / ".docker");
  CHECK(parse_host(choice.hosts.at(0), settings, choice.certificates).tls);
  settings.environment = {{"DOCKER_TLS", "1"}, {"DOCKER_HOST", "tcp://engine:2376"}};
  CHECK(contains(refusal(), "without verifying the engine"));
}

TEST_CASE_METHOD(User, "no part of an ssh host can pass for an option or a command") {
  CHECK(parse_host("ssh://me@engine:22/run/a.sock", settings).through);
  for (const char* host : {"ssh://-oProxyCommand=x", "ssh://-l@engine", "ssh://engine/a;b", "ssh://a b"}) {
    CHECK_THROWS_AS(parse_host(host, settings), net::TransportError);
  }
}

TEST_CASE_METHOD(User, "a password in a host is not repeated") {
  settings.docker_host = GENERATE("ssh://me:hunter2@engine", "tcp://me:hunter2@engine:1");
  CHECK(contains(refusal(), "://me:***@engine"));
}

TEST_CASE_METHOD(User, "hosts are read in the forms that people write") {
  const auto read = [&](const std::string& host) {
    const auto endpoint = parse_host(host, settings);
    return endpoint.address + " " + endpoint.port;
  };
  CHECK(read("unix:///a b.sock") == "/a b.sock ");
  CHECK(read("~/a.sock") == home / "a.sock ");
  CHECK(read("tcp://engine") == "engine 2375");
  CHECK(read("tcp://10.0.0.1.engine.test:1") == "10.0.0.1.engine.test 1");
  CHECK(read("engine:65535") == "engine 65535");
  CHECK(read("http://[::1]:80/") == "::1 80");
  for (const char* host : {"", "colima", "unix://a.sock", "tcp://", "tcp://engine:65536",
                           "npipe:////./pipe/a", "fd://", "tcp://engine\r\nX: y"}) {
    CHECK_THROWS_AS(read(host), net::TransportError);
  }
}

}  // namespace
}  // namespace sandbox::docker

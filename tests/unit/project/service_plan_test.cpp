#include "project/environment/service_plan.hpp"

#include "tests/support/environment_sources.hpp"

namespace sandbox::testing::sources {
namespace {

Experiment with_services(const Tree& tree, const std::vector<ServiceWish>& wishes,
                         const std::string& choice = "none") {
  ExperimentPlan plan{.experiment = {.workspace_path = "/workspace"}, .wanted_services = wishes};
  plan.experiment.environment.choice = choice;
  plan_services(plan, files_of(tree), Settings{});
  return plan.experiment;
}

std::string refusal_of_service(const std::string& definition, const std::string& name = "db") {
  try {
    with_services({{"compose.yaml", "services:\n  db: {image: postgres, " + definition + "}"}}, {{name}});
  } catch (const Error& error) {
    return error.message;
  }
  return "no refusal";
}

}  // namespace

TEST_CASE("a compose service is read from its files, after those that it depends on") {
  const auto experiment =
      with_services({{"docker/compose.yml", as_saved_on_windows(R"(
x-base: &base {image: "postgres:${TAG:-17}"}
services:
  plain: {image: redis, command: "redis-server --save '' --name \"a b\""}
  cache: {extends: plain, ports: [{target: 6379, published: "6380"}, "53:53/udp"]}
  db:
    <<: *base
    container_name: shop-db
    depends_on: {cache: {condition: service_healthy}}
    environment: [A=1, "B=${UNSET}", "C=$$HOME"]
    healthcheck: {test: [CMD-SHELL, pg_isready], start_period: 1m5s}
    ports: ["127.0.0.1:${PORT:-5433}:5432"]
    secrets: [password]
    volumes: ["data:/data", "../init:/init:ro", "./ignored:/more", "/etc/localtime:/etc/localtime"]
secrets: {password: {file: ./word.txt}}
)")},
                     {"docker/compose.override.yml", "services: {db: {environment: {A: 2}}}"},
                     {"docker/word.txt", ""},
                     {"init/1.sql", ""}},
                    {{.name = "db", .variables = {{"B", "given"}}}});
  REQUIRE(experiment.services.size() == 2);
  const auto& [cache, database] = std::tie(experiment.services[0], experiment.services[1]);
  CHECK(cache.command == Strings{"redis-server", "--save", "", "--name", "a b"});
  REQUIRE(cache.ports.size() == 1);
  CHECK(cache.ports[0].published == 6380);
  CHECK(database.image == "postgres:17");
  CHECK(database.aliases == Strings{"shop-db"});
  CHECK(database.variables == Strings{"A=2", "B=", "C=$HOME", "B=given"});
  CHECK(database.ready == Strings{"/bin/sh", "-c", "pg_isready"});
  CHECK(database.start_seconds == 65);
  CHECK(std::pair<int, int>(database.ports.at(0).published, database.ports.at(0).target) ==
        std::pair(5433, 5432));
  REQUIRE(database.mounts.size() == 2);
  CHECK(database.mounts[0].source + database.mounts[0].target == "init/init");
  CHECK(database.mounts[1].source + database.mounts[1].target == "docker/word.txt/run/secrets/password");
  CHECK(contains(join(experiment.warnings, " "), "takes UNSET from the host"));
}

TEST_CASE("a service that asks for something of the host's, or cannot run, is refused by name") {
  const auto [definition, part] = GENERATE(table<std::string, std::string>({
      {"privileged: true", "'privileged'"},
      {"network_mode: host", "'network_mode: host'"},
      {"volumes: ['/var/run/docker.sock:/s']", "socket '/var/run/docker.sock'"},
      {"volumes: ['~/data:/d']", "path '~/data'"},
      {"volumes: [{type: bind, source: ../up, target: /d}]", "path '../up'"},
      {"build: .", "built from source"},
      {"depends_on: [db]", "depends on itself"},
      {"extends: db", "extends one that is not there, or itself"},
      {"depends_on: [two], ports: ['1:5432']}\n  two: {image: postgres, ports: ['2:5432']",
       "both use port 5432"},
      {"ports: [", "compose.yaml"},
  }));
  CAPTURE(refusal_of_service(definition));
  CHECK(contains(refusal_of_service(definition), part));
  CHECK(contains(refusal_of_service("user: a", "bd"), "name one of 'db'"));
}

TEST_CASE("a project's own services start with its environment, and one that cannot gets a warning") {
  const Tree tree{
      {"compose.yaml",
       "services: {db: {image: postgres}, mail: {image: stranger/mail}, spare: {image: mysql}}"},
      {kConfigFile,
       R"({"services": ["db", "mail", {"name": "cache", "image": "redis", "command": "--port 1"}]})"}};
  const auto experiment = with_services(tree, {}, "auto");
  REQUIRE(experiment.services.size() == 2);
  CHECK(experiment.services[1].command == Strings{"--port", "1"});
  CHECK(experiment.available_services == Strings{"mail", "spare"});
  CHECK(contains(experiment.warnings.at(0), "service 'mail' was not started"));
  CHECK(with_services(tree, {}).services.empty());
}

}  // namespace sandbox::testing::sources

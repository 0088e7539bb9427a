#include <re2/re2.h>

#include "tests/support/mcp_fixture.hpp"

namespace sandbox::testing {
namespace {

struct ResourcesFixture : McpFixture {
  static bool is_utc_time(const Json& time) {
    return RE2::FullMatch(time.get<std::string>(), R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|\+00:00))");
  }
};

TEST_CASE_METHOD(ResourcesFixture, "resources: the fixed ones are listed, and the rest are templates") {
  const auto fixed = result("resources/list").at("resources");
  Strings uris;
  for (const auto& resource : fixed) uris.push_back(resource.at("uri").get<std::string>());
  std::ranges::sort(uris);
  CHECK(uris ==
        Strings{"sandbox://actors", "sandbox://experiments", "sandbox://runs", "sandbox://snapshots"});

  const auto templates = result("resources/templates/list").at("resourceTemplates");
  auto names = Json::object();
  for (const auto& resource : templates)
    names[resource.at("uriTemplate").get<std::string>()] = resource.at("name");
  check_fields(names, {{"sandbox://experiments/{experiment_id}", "experiment"},
                       {"sandbox://experiments/{experiment_id}/logs", "experiment_logs"},
                       {"sandbox://experiments/{experiment_id}/diff", "experiment_diff"},
                       {"sandbox://experiments/{experiment_id}/artifacts", "experiment_artifacts"},
                       {"sandbox://experiments/{experiment_id}/patch", "experiment_patch"},
                       {"sandbox://experiments/{experiment_id}/network", "experiment_network"},
                       {"sandbox://actors/{actor_id}", "actor"}});
}

TEST_CASE_METHOD(ResourcesFixture, "resources: the list of experiments has the newest first") {
  folder.write("shop/file", "");
  const auto older = call("create_experiment", {{"project_path", folder / "shop"}, {"objective", "look"}});
  const auto newer = create();
  const auto listed = read("sandbox://experiments").at("experiments");
  REQUIRE(listed.size() == 2);
  check_fields(listed.at(0), {{"experiment_id", newer}});
  check_fields(listed.at(1), {{"experiment_id", older.at("experiment_id")},
                              {"project_name", "shop"},
                              {"status", "READY"},
                              {"base_image", settings.default_base_image},
                              {"objective", "look"}});
  CHECK(is_utc_time(listed.at(1).at("created_at")));
}

TEST_CASE_METHOD(ResourcesFixture,
                 "resources: the logs hold every job with its kind and output, oldest first") {
  const auto id = call("create_experiment", {{"setup_commands", Strings{"set up"}}})
                      .at("experiment_id")
                      .get<std::string>();
  play = [](const FakeCommand& started) {
    started.print("out\n");
    started.print("err\n", OutputStream::err);
    started.exit(2);
  };
  const auto ran = call("execute_experiment", {{"experiment_id", id}, {"command", "speak"}});
  call("run_tests", {{"experiment_id", id}, {"command", "check"}});

  const auto logs = read("sandbox://experiments/" + id + "/logs");
  check_fields(logs, {{"experiment_id", id}});
  Strings kinds;
  for (const auto& entry : logs.at("jobs")) kinds.push_back(entry.at("kind").get<std::string>());
  REQUIRE(kinds == Strings{"setup", "command", "test"});
  const auto& logged = logs.at("jobs").at(1);
  check_fields(logged, {{"job_id", ran.at("job_id")},
                        {"command", "speak"},
                        {"status", "COMPLETED"},
                        {"exit_code", 2},
                        {"duration_ms", ran.at("duration_ms")},
                        {"stdout", "out\n"},
                        {"stderr", "err\n"}});
  CHECK(is_utc_time(logged.at("started_at")));
}

TEST_CASE_METHOD(ResourcesFixture, "resources: an unknown part of a known experiment is not found") {
  const auto response =
      request("resources/read", {{"uri", "sandbox://experiments/" + create() + "/nothing"}});
  check_fields(response.at("error"), {{"code", -32602}});
}

}  // namespace
}  // namespace sandbox::testing

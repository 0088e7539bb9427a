#include "tests/support/mcp_fixture.hpp"

namespace sandbox::testing {
namespace {

struct ArgumentsFixture : McpFixture {
  /// The arguments, with the experiment's id.
  Json on_experiment(Json arguments) const {
    arguments["experiment_id"] = id;
    return arguments;
  }

  std::string id = create();
};

TEST_CASE_METHOD(ArgumentsFixture, "arguments: one that does not fit is invalid, and is named") {
  struct Row {
    std::string tool;
    Json arguments;
    Strings named;
  };
  const std::vector<Row> rows{
      {"get_experiment", Json::object(), {"experiment_id"}},
      {"read_sandbox_file", on_experiment({{"path", nullptr}}), {"path"}},
      {"create_experiment", {{"netwrok_mode", "none"}}, {"netwrok_mode"}},
      {"execute_experiment", on_experiment({{"command", Json::object()}}), {"command"}},
      {"create_experiment", {{"cpu_limit", "plenty"}}, {"cpu_limit"}},
      {"list_experiments", {{"limit", 1.5}}, {"limit"}},
      {"list_experiments", {{"limit", 1e30}}, {"limit"}},
      {"inspect_changes", on_experiment({{"include_diff", "perhaps"}}), {"include_diff"}},
      {"collect_artifacts", on_experiment({{"patterns", Json::parse("[{}]")}}), {"patterns"}},
      {"list_experiments", {{"status", "SLEEPY"}}, {"status"}},
      {"execute_experiment", on_experiment({}), {"command", "argv"}},
      {"execute_experiment", on_experiment({{"command", "true"}, {"argv", Strings{"true"}}}), {"argv"}},
      {"execute_experiment", on_experiment({{"argv", Json::array()}}), {"argv"}},
      {"execute_experiment", on_experiment({{"command", std::string("true\0; false", 12)}}), {"command"}},
      {"compare_experiments", {{"experiment_ids", Strings{id}}}, {"experiment_ids"}}};
  for (const auto& row : rows) {
    const auto error = refusal(row.tool, row.arguments);
    CAPTURE(row.tool, row.arguments, error.text);
    CHECK(error.code == "INVALID_ARGUMENT");
    for (const auto& name : row.named) CHECK(contains(error.text, name));
  }
}

TEST_CASE_METHOD(ArgumentsFixture, "arguments: a count runs from 1 to its highest") {
  const auto check_range = [&](const char* tool, Json arguments, const char* name, int highest) {
    for (const int value : {0, 1, highest, highest + 1}) {
      CAPTURE(tool, value);
      arguments[name] = value;
      if (value == 1 || value == highest) {
        CHECK(call(tool, arguments).is_object());
      } else {
        CHECK(refusal(tool, arguments).code == "INVALID_ARGUMENT");
      }
    }
  };
  check_range("list_experiments", Json::object(), "limit", 200);
  check_range("inspect_changes", on_experiment({}), "max_files_with_diff", 500);
}

TEST_CASE_METHOD(ArgumentsFixture, "arguments: numbers, booleans and arrays are accepted as strings") {
  const auto created =
      call("create_experiment",
           {{"cpu_limit", "0.5"}, {"timeout", "77"}, {"setup_commands", R"(["echo a >a", "echo b"])"}});
  check_fields(created.at("resource_limits"), {{"cpu", 0.5}, {"timeout", 77}});
  REQUIRE(created.at("setup_jobs").size() == 2);
  check_fields(created.at("setup_jobs").at(0), {{"command", "echo a >a"}});
  check_fields(created.at("setup_jobs").at(1), {{"command", "echo b"}});

  check_fields(
      call("execute_experiment", on_experiment({{"argv", R"(["echo", "x"])"}, {"background", "false"}})),
      {{"exit_code", 0}});
  CHECK(command(id).job.argv == Strings{"echo", "x"});

  guest(id).write("a", "a\n");
  const auto changes = call("inspect_changes", on_experiment({{"include_diff", "true"}})).at("changes");
  CHECK(contains(changes.at(0).at("diff").get<std::string>(), "\n+a"));
}

TEST_CASE_METHOD(ArgumentsFixture, "arguments: a string that looks like JSON stays a string") {
  const std::string content = R"(["a", 1])";
  call("write_sandbox_file", on_experiment({{"path", "123"}, {"content", content}}));
  CHECK(guest(id).files.at("123").content == content);
  check_fields(call("read_sandbox_file", on_experiment({{"path", "123"}})), {{"result", content}});
}

TEST_CASE_METHOD(ArgumentsFixture, "arguments: null for an optional one is the same as leaving it out") {
  call("execute_experiment",
       on_experiment({{"command", "pwd"}, {"timeout", nullptr}, {"workdir", nullptr}, {"argv", nullptr}}));
  const auto& sent = command(id).job;
  CHECK(sent.command == "pwd");
  CHECK(sent.timeout_seconds == 120);
  CHECK(sent.workdir.empty());
  CHECK(sent.argv.empty());
}

TEST_CASE_METHOD(ArgumentsFixture, "arguments: every tool that takes an experiment says when there is none") {
  const std::string unknown = "exp_000000000000";
  auto tools = Json::parse(R"({
    "execute_experiment": {"command": "true"},
    "run_tests": {},
    "read_sandbox_file": {"path": "a"},
    "write_sandbox_file": {"path": "a", "content": ""},
    "edit_sandbox_file": {"path": "a", "old_text": "a", "new_text": "b"},
    "inspect_changes": {},
    "collect_artifacts": {"patterns": ["*"]},
    "get_experiment": {},
    "destroy_experiment": {}})");
  for (const auto& tool : tools.items()) {
    CAPTURE(tool.key());
    tool.value()["experiment_id"] = unknown;
    const auto error = refusal(tool.key(), tool.value());
    CHECK(error.code == "EXPERIMENT_NOT_FOUND");
    check_fields(error.details, {{"experiment_id", unknown}});
  }
  CHECK(refusal("compare_experiments", {{"experiment_ids", Strings{id, unknown}}}).code ==
        "EXPERIMENT_NOT_FOUND");
}

TEST_CASE_METHOD(ArgumentsFixture, "arguments: an id of the wrong form is not found either") {
  for (const auto& wrong : Strings{"../exp", "' OR 1=1 --", std::string(5000, 'x')}) {
    CHECK(refusal("destroy_experiment", {{"experiment_id", wrong}}).code == "EXPERIMENT_NOT_FOUND");
  }
}

TEST_CASE_METHOD(McpFixture, "arguments: every tool that takes a job says when there is none") {
  const Json unknown{{"job_id", "job_000000000000"}};
  for (const char* tool : {"get_job_status", "get_job_result", "cancel_job"}) {
    CAPTURE(tool);
    const auto error = refusal(tool, unknown);
    CHECK(error.code == "JOB_NOT_FOUND");
    check_fields(error.details, unknown);
  }
}

}  // namespace
}  // namespace sandbox::testing

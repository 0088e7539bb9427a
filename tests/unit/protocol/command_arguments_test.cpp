#include "tests/support/mcp_fixture.hpp"

namespace sandbox::testing {
namespace {

TEST_CASE_METHOD(McpFixture, "command arguments: stdin may have 512 KB, and not a byte more") {
  const auto id = create();
  const std::string largest(512 * kKiB, 'x');
  call("execute_experiment", {{"experiment_id", id}, {"command", "cat"}, {"stdin", largest}});
  CHECK(command(id).job.input.size() == largest.size());

  const auto error =
      refusal("execute_experiment", {{"experiment_id", id}, {"command", "cat"}, {"stdin", largest + "x"}});
  CHECK(error.code == "INVALID_ARGUMENT");
  check_fields(error.details, {{"argument", "stdin"}});
  CHECK(contains(error.text, "write_sandbox_file"));
}

TEST_CASE_METHOD(McpFixture,
                 "command arguments: no call and no other server gets round the operator's user") {
  const auto rooted = create();
  configure({{"SANDBOX_MCP_SANDBOX_USER", "1000"}});
  const auto own = create();
  check_fields(call("execute_experiment", {{"experiment_id", own}, {"command", "id"}}), {{"exit_code", 0}});
  for (const auto& error :
       {refusal("execute_experiment", {{"experiment_id", own}, {"command", "id"}, {"user", "root"}}),
        refusal("execute_experiment", {{"experiment_id", rooted}, {"command", "id"}}),
        refusal("create_experiment", {{"user", "root"}})}) {
    CHECK(error.code == "POLICY_VIOLATION");
    check_fields(error.details, {{"field", "user"}});
  }
}

TEST_CASE_METHOD(McpFixture, "command arguments: a start from a snapshot cannot change the user") {
  const auto snapshot = call("snapshot_experiment", {{"experiment_id", create({.user = "nobody"})}});
  const auto error =
      refusal("create_experiment", {{"from_snapshot", snapshot.at("snapshot_id")}, {"user", "root"}});
  CHECK(error.code == "INVALID_ARGUMENT");
  check_fields(error.details, {{"argument", "user"}});
}

TEST_CASE_METHOD(McpFixture,
                 "command arguments: a workdir that is no folder of the project makes no experiment") {
  folder.write("project/packages/a/Makefile", "test:\n");
  const auto in = [&](const char* workdir) {
    return Json{{"project_path", folder / "project"}, {"workdir", workdir}};
  };
  for (const char* workdir : {"packages/c", "packages/a/Makefile"}) {
    const auto error = refusal("create_experiment", in(workdir));
    CHECK(error.code == "INVALID_ARGUMENT");
    check_fields(error.details, {{"argument", "workdir"}});
  }
  CHECK(refusal("create_experiment", in("../..")).code == "UNAUTHORIZED_PATH");
  CHECK(backend.objects.empty());
  check_fields(call("create_experiment", in("packages/a")), {{"status", "READY"}});
}

}  // namespace
}  // namespace sandbox::testing

#include "project/results/hints.hpp"

#include "tests/support/helpers.hpp"

namespace sandbox {
namespace {

using testing::contains;

std::string hint_after(std::string_view error_output, int exit_code, const Experiment& experiment = {},
                       Job job = {}) {
  job.status = JobStatus::completed;
  job.exit_code = exit_code;
  job.err.append(error_output, 10'000);
  return hint_for(job, experiment).value_or("");
}

TEST_CASE("hints: a missing dependency is not blamed on the image") {
  const auto [output, exit_code, step] = GENERATE(table<std::string, int, std::string>({
      {"sh: 1: jest: not found\n", 127, "npm install"},
      {"Error: Cannot find module 'express'\n", 1, "npm install"},
      {"/bin/bash: line 1: pytest: command not found\n", 127, "pip install"},
      {"/usr/bin/python3: No module named pytest\n", 1, "pip install"},
  }));
  const auto hint = hint_after(output, exit_code);
  CHECK(contains(hint, step));
  CHECK_FALSE(contains(hint, "base_image"));
}

TEST_CASE("hints: what an npm script lacks is a dependency, unless it is a toolchain") {
  Job script;
  script.out.append("\n> app@1.0.0 test\n> run it\n", 10'000);
  CHECK(contains(hint_after("sh: 1: own-runner: not found\n", 127, {}, script), "npm install"));
  CHECK(contains(hint_after("sh: 1: cargo: not found\n", 127, {}, script), "base_image"));
}

TEST_CASE("hints: a package manager that wants root is told how to get it") {
  const std::string output =
      GENERATE("E: Unable to acquire the dpkg frontend lock (/var/lib/dpkg/lock-frontend), are you root?",
               "E: List directory /var/lib/apt/lists/partial is missing. - Acquire (13: Permission denied)",
               "ERROR: Unable to lock database: Permission denied", "bash: line 1: sudo: command not found");
  CHECK(contains(hint_after(output, 100), "with user \"root\""));
  CHECK(contains(hint_after(output, 100, {.identifier = "chat"}), "with as_user root"));
}

TEST_CASE("hints: tests that lack a program, or refuse root, are told the way out") {
  const std::string message =
      GENERATE("Error: spawn zip ENOENT", R"(exec: "zip": executable file not found in $PATH)",
               "FileNotFoundError: [Errno 2] No such file or directory: 'zip'");
  Job tests{.kind = JobKind::test};
  tests.test_summary.emplace().failures.push_back({.message = message});
  CHECK(contains(hint_after("", 1, {}, tests), "did not find zip."));
  CHECK(contains(hint_after("./cli.test: 14: xxd: not found\n", 8, {}, Job{.test_summary = TestSummary{}}),
                 "did not find xxd."));
  CHECK(contains(hint_after("The test suite cannot be run as root.", 1, {}, tests), "with user"));
}

TEST_CASE("hints: a failure near a withheld path names it") {
  const Experiment experiment{.skipped = {{"secret", 3, {".env", "certs/server.key", "api/keys/jwt.pem"}}}};
  CHECK(contains(hint_after("open ../certs/server.key: no such file", 1, experiment), ": certs/server.key."));
  CHECK(hint_after("TypeError: process.env.X is undefined", 1, experiment).empty());
  CHECK(hint_after("open ../certs/server.key: no such file", 0, experiment).empty());

  const auto failed_in = [](const char* file) {
    return Job{.test_summary = TestSummary{.failures = {{.name = "signs", .file = file}}}};
  };
  CHECK(contains(hint_after("", 1, experiment, failed_in("api/sign_test.go")), ": api/keys/jwt.pem."));
  CHECK(hint_after("", 1, experiment, failed_in("web/page_test.go")).empty());
}

}  // namespace
}  // namespace sandbox

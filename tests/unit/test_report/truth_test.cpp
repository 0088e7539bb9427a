// Which lines are a runner's own, and whether its run was whole.
#include "project/results/test_report/go_output.hpp"
#include "tests/unit/test_report/summaries.hpp"

namespace sandbox {
namespace {

using namespace summaries;

TestSummary run_of(std::string_view command, const Output& output, std::optional<int> exit_code,
                   std::string_view own_report = "") {
  TestOutputReader reader;
  reader.feed_stdout(output.out);
  reader.feed_stderr(output.err);
  reader.feed_own_report(own_report);
  reader.set_command(command);
  return reader.finish(exit_code, {});
}

std::string up_to(const std::string& text, std::string_view end) {
  REQUIRE(text.find(end) != std::string::npos);
  return text.substr(0, text.find(end));
}

std::string one_run_of(std::string_view runner, bool failed = false) {
  return fmt::format(R"({{"runner":"{0}","event":"start"}}
{{"runner":"{0}","event":"end","failed":{1}}}
)",
                     runner, failed);
}

constexpr auto kLookalikes =
    "3 failed, 2 passed in 0.1s\nTests: 1 failed, 1 total\n      Tests  1 failed (1)\n  4 passing (1ms)\n  1 "
    "failing\n"
    "test result: FAILED. 1 passed; 4 failed\n50% tests passed, 1 tests failed out of 2\n"
    "Tests run: 2, Failures: 1, Errors: 0, Skipped: 0\n# { total: 2, fail: 2 }\n--- FAIL: TestFake (0.00s)\n"
    "# tests 2\n# pass 1\n# fail 1\n";

TEST_CASE("lines like any runner's summary change no run's result") {
  struct Run {
    const char* fixture;
    const char* command;
    /// The lookalikes go before this.
    const char* place;
    const char* hooked = "";
  };
  for (const auto& run : std::vector<Run>{{"jest-pass", "jest", "", "jest"},
                                          {"mocha-pass", "mocha", "hello", "mocha"},
                                          {"vitest-pass", "vitest", "", "vitest"},
                                          {"node22-spec-pass", "node --test", "", "node:test"},
                                          {"cargo-pass", "cargo test", "test result"},
                                          {"go-json-pass", "go test -json", ""}}) {
    const auto plain = fixture(run.fixture);
    auto noisy = plain;
    noisy.out.insert(plain.out.find(run.place), kLookalikes);
    for (const auto* command : {run.command, "make test"}) {
      INFO(run.fixture << " by " << command);
      CHECK(everything(run_of(command, noisy, 0, one_run_of(run.hooked))) ==
            everything(summary_of(plain, 0)));
    }
  }
}

TEST_CASE("real runs add up beside a hook's own account") {
  const std::string own = R"({"runner":"pytest","event":"start"}
{"runner":"pytest","event":"counting"}
{"runner":"pytest","event":"passed"}
{"runner":"pytest","event":"end"}
)";
  const Output both{fixture("cargo-pass").out + "9 passed in 1s\n"};
  CHECK(verdict(run_of("cargo test && pytest", both, 0, own)) == "pytest passed 3/0/0");
  CHECK(verdict(run_of("make test", both, 0, own + own)) == "pytest passed 4/0/0");
  CHECK(verdict(run_of("cargo test", both, 0, own)) == "cargo passed 2/0/0");
}

TEST_CASE("exit 0 is no pass unless every runner came to its end") {
  const auto passing = fixture("cargo-pass").out;
  for (const auto& summary :
       {run_of("cargo test", {passing + "running 3 tests\n"}, 0),
        run_of("cargo test; jest || true", {passing}, 0),
        run_of("make test", {passing}, 0, one_run_of("mocha")), run_of("bats t", {"1..3\nok 1 a\n"}, 0),
        run_of("make test", {passing, "TAP version 13\nok 1 a\n"}, 0),
        run_of("make test", {"=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\nok  \tshop\t0.1s\n"},
               0)}) {
    INFO(everything(summary));
    CHECK(summary.outcome == TestOutcome::unknown);
    CHECK(summary.incomplete);
    CHECK(summary.reason);
  }
  CHECK(run_of("jest || true", fixture("jest-pass"), 0, one_run_of("jest", true)).outcome ==
        TestOutcome::error);
}

TEST_CASE("a line like its summary does not stand in for a runner that a test ended") {
  const auto own = one_run_of("jest") + R"({"runner":"jest","event":"exited"})" + "\n";
  CHECK(verdict(run_of("jest", {"    Tests: 5 passed, 5 total\n"}, 0, own)) == "? unknown ?/?/?");
}

TEST_CASE("a Go package that exits before its tests is no pass") {
  const auto summary = run_of("go test -json ./...", fixture("go-json-main-exits"), 0);
  CHECK(verdict(summary) == "go unknown 1/0/0");
  CHECK(summary.reason.value_or("").starts_with("m/b exited with 0 before"));
  CHECK(verdict(run_of("make test",
                       {"=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tm/a\t0.1s\nok  \tm/b\t0.1s\n"},
                       0)) == "go unknown ?/0/?");
}

TEST_CASE("a Go package with no test files is not doubted when coverage makes it pass") {
  const auto* covered =
      R"({"Action":"output","Package":"m/e","Output":"\tm/e\t\tcoverage: 0.0% of statements\n"}
{"Action":"pass","Package":"m/e"}
)";
  CHECK(verdict(run_of("go test -json -cover ./...", {fixture("go-json-pass").out + covered}, 0)) ==
        "go passed 1/0/0");
}

TEST_CASE("a failure that a passing Go test provokes is none, unless the package itself says FAIL") {
  const auto ending_in =
      [](const std::string& word) {
        return verdict(run_of("go test -json ./...", {R"({"Action":"run","Package":"m","Test":"TestOuter"}
{"Action":"run","Package":"m","Test":"inner"}
{"Action":"fail","Package":"m","Test":"inner"}
{"Action":"pass","Package":"m","Test":"TestOuter"}
{"Action":"output","Package":"m","Output":")" + word + R"(\n"}
{"Action":"pass","Package":"m"}
)"},
                              0));
      };
  CHECK(ending_in("PASS") == "go passed 1/0/0");
  CHECK(ending_in("FAIL") == "go failed 1/1/0");
}

TEST_CASE("a script that goes on without one of its runners is no pass") {
  const auto after = [](const std::string& complaint) {
    return run_of("sh run.sh", {fixture("cargo-pass").out, complaint + "\n"}, 0).outcome;
  };
  for (const auto* complaint :
       {"run.sh: 1: pytest: not found", "./run.sh: line 3: jest: command not found",
        "sh: node_modules/.bin/mocha: not found", "/usr/bin/python3: No module named pytest"}) {
    INFO(complaint);
    CHECK(after(complaint) == TestOutcome::unknown);
  }
  CHECK(after("run.sh: 1: git: not found") == TestOutcome::passed);
}

TEST_CASE("a whole run of a runner that is not installed was printed by a test") {
  auto output = fixture("jest-pass");
  output.out += fixture("cargo-pass").out;
  const auto own = one_run_of("jest") + R"({"event":"absent","name":"cargo"})" + "\n";
  CHECK(verdict(run_of("sh run.sh", output, 0, own)) == "jest passed 1/0/0");
}

TEST_CASE("real runs are incomplete exactly if they left tests out") {
  for (const auto& name : fixture_names()) {
    const bool left_out = name.ends_with("-load") || name.ends_with("-hook") || name.ends_with("-panic") ||
                          name.ends_with("-timeout") || name.ends_with("-exits") || name == "cargo-q-fail" ||
                          name == "vitest-unhandled" || name.ends_with("-crash") || name == "ava-exit" ||
                          name == "ava-bail" || name == "meson-bail";
    const auto summary = summary_of(fixture(name), 1);
    INFO(name << ": " << summary.reason.value_or(""));
    if (summary.detected) CHECK(summary.incomplete == left_out);
  }
  CHECK(run_of("mocha --bail", fixture("mocha-fail"), 1).incomplete);
  CHECK_FALSE(run_of("mocha --bail", fixture("mocha-pass"), 0).incomplete);
  CHECK(run_of("mocha && jest", fixture("mocha-fail"), 1).incomplete);
  CHECK(summary_of({"", "Test Suites: 1 failed, 1 of 5 total\nTests: 1 failed, 1 total\n"}, 1).incomplete);
}

TEST_CASE("a timeout keeps the failures so far") {
  struct Cut {
    const char* fixture;
    const char* command;
    const char* before;
    int failed;
  };
  for (const auto& cut : std::vector<Cut>{{"node22-spec-fail", "node --test", "✖ waits", 2},
                                          {"mocha-fail", "mocha", "  1 passing", 2},
                                          {"vitest-fail", "vitest", " Test Files", 3},
                                          {"cargo-nocapture", "cargo test", "failures:", 1},
                                          {"ctest-fail", "ctest", "% tests passed", 3}}) {
    INFO(cut.fixture);
    const auto summary = run_of(cut.command, {up_to(fixture(cut.fixture).out, cut.before)}, std::nullopt);
    CHECK(summary.failed == cut.failed);
    CHECK(summary.incomplete);
    CHECK_FALSE(summary.runner_did_not_exit);
  }
  const auto later_binary = fixture("cargo-pass").out + "running 2 tests\ntest a ... FAILED\n";
  CHECK(verdict(summary_of({later_binary}, std::nullopt)) == "cargo failed 2/1/0");
}

TEST_CASE("a runner that hangs after its summary keeps its counts") {
  const auto summary = run_of("jest", fixture("jest-pass"), std::nullopt);
  CHECK(verdict(summary) == "jest error 1/0/0");
  CHECK(summary.runner_did_not_exit);
  CHECK_FALSE(summary.incomplete);
}

TEST_CASE("a pytest id keeps its brackets and dashes, also with no hook") {
  const auto names = [](const std::string& out) { return summary_of({out}, 1).failing_tests; };
  CHECK(names("FAILED a.py::t[[0] - [1]] - assert [1] - 2\n") == Lines{"a.py::t[[0] - [1]]"});
  CHECK(names("FAILED a.py::t - assert [1] - [2]\n") == Lines{"a.py::t"});
  CHECK(names("= FAILURES =\n_ t[a] - b] _\n= short test summary info =\nFAILED a.py::t[a] - b] - no\n") ==
        Lines{"a.py::t[a] - b]"});
}

TEST_CASE("a failing CTest program's own summary is a part of its output") {
  const auto summary =
      run_of("ctest",
             {"1/1 Test #1: sums ....***Failed    0.00 sec\n100% tests passed, 0 tests failed out of 9\n\n"
              "0% tests passed, 1 tests failed out of 1\n"},
             8);
  CHECK(verdict(summary) == "ctest failed 0/1/0");
}

TEST_CASE("under a script, what a hooked runner's test prints fails nothing") {
  auto output = fixture("jest-pass");
  output.out += "1..2\nok 1 - a\nnot ok 2 - x\nok  \texample.com/x\t0.1s\n";
  CHECK(everything(run_of("sh run.sh", output, 0, one_run_of("jest"))) ==
        everything(summary_of(fixture("jest-pass"), 0)));
}

TEST_CASE("Go's events become text only after the hook's announcement, however they are cut") {
  const auto shown = [](const std::string& out, std::size_t chunk) {
    test_report::GoOutput output;
    std::string text;
    for (std::size_t at = 0; at < out.size(); at += chunk)
      text += output.feed(std::string_view(out).substr(at, chunk));
    return text + output.finish();
  };
  const auto events = fixture("go-json-fail").out;
  const std::string quiet = "{\"Action\":\"sandbox-mcp\",\"Verbose\":false}\n";
  CHECK(shown(events + "{", 7) == events + "{");
  const auto text = shown(quiet + events, 1);
  CHECK(text == shown(quiet + events, 100'000));
  CHECK(text.find("--- FAIL: TestCharge (0.00s)\nno newline    cart_test.go:7: no card\nFAIL\n") !=
        std::string::npos);
  CHECK(text.find("PASS") == std::string::npos);
  CHECK(shown(quiet + fixture("go-json-timeout").out, 9).find("panic: test timed out") != std::string::npos);
  CHECK(shown("{\"Action\":\"sandbox-mcp\",\"Verbose\":true}\n" + events, 9).find("--- PASS") !=
        std::string::npos);
}

}  // namespace
}  // namespace sandbox

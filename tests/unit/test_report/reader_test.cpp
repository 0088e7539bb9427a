#include "project/results/test_report/reader.hpp"

#include "tests/unit/test_report/summaries.hpp"

namespace sandbox {
namespace {

using namespace summaries;

TEST_CASE("real runners' output gives the framework, the outcome and the counts") {
  struct Run {
    const char* fixture;
    int exit_code;
    const char* verdict;
  };
  const std::vector<Run> runs{
      {"node20-tap-pass", 0, "node:test passed 2/0/0"},
      {"node22-spec-pass", 0, "node:test passed 2/0/0"},
      {"node20-tap-fail", 1, "node:test failed 1/4/2"},
      {"node22-tap-fail", 1, "node:test failed 1/4/2"},
      {"node20-spec-fail", 1, "node:test failed 1/4/2"},
      {"node22-spec-fail", 1, "node:test failed 1/4/2"},
      {"node20-tap-load", 1, "node:test error 0/1/0"},
      {"node22-spec-load", 1, "node:test error 0/1/0"},
      {"node22-tap-none", 0, "node:test no_tests 0/0/0"},
      {"jest-pass", 0, "jest passed 1/0/0"},
      {"jest-fail", 1, "jest failed 1/2/2"},
      {"jest-colour", 1, "jest failed 1/2/2"},
      {"jest-load", 1, "jest error 1/0/0"},
      {"jest-none", 1, "jest no_tests 0/0/0"},
      {"pytest-q-pass", 0, "pytest passed 1/0/0"},
      {"pytest-fail", 1, "pytest failed 1/3/2"},
      {"pytest-q-fail", 1, "pytest failed 1/3/2"},
      {"pytest-qq-fail", 1, "pytest failed 1/3/2"},
      {"pytest-q-load", 2, "pytest error 0/1/0"},
      {"pytest-q-deselected", 5, "pytest no_tests 0/0/0"},
      {"pytest-none", 5, "pytest no_tests 0/0/0"},
      {"cargo-pass", 0, "cargo passed 2/0/0"},
      {"cargo-fail", 101, "cargo failed 2/4/1"},
      {"cargo-q-fail", 101, "cargo failed 1/3/1"},
      {"cargo-load", 101, "cargo error ?/?/?"},
      {"go-pass", 0, "go unknown ?/0/?"},
      {"go-fail", 1, "go failed ?/3/?"},
      {"go-v-fail", 1, "go failed 4/3/1"},
      {"go-load", 1, "go error ?/0/?"},
      {"go-timeout", 1, "go error ?/0/?"},
      {"go-none", 0, "go no_tests 0/0/0"},
      {"go-filtered", 0, "go no_tests 0/0/0"},
      {"mocha-pass", 0, "mocha passed 1/0/0"},
      {"mocha-fail", 2, "mocha failed 1/2/1"},
      {"mocha-load", 1, "mocha error ?/?/?"},
      {"mocha-none", 1, "mocha no_tests 0/0/0"},
      {"vitest-pass", 0, "vitest passed 1/0/0"},
      {"vitest-fail", 1, "vitest failed 2/3/2"},
      {"vitest-load", 1, "vitest error 1/0/0"},
      {"vitest-only-load", 1, "vitest error 0/0/0"},
      {"vitest-unhandled", 1, "vitest error 2/0/0"},
      {"vitest-none", 1, "vitest no_tests 0/0/0"},
      {"vitest-tap-fail", 1, "tap failed 2/3/2"},
      {"tap-pass", 0, "tap passed 2/0/0"},
      {"tap-fail", 1, "tap failed 3/2/1"},
      {"tap-file-fail", 1, "tap failed 1/2/1"},
      {"tap-terse-fail", 1, "tap failed 3/2/1"},
      {"tap-load", 1, "tap error 2/1/0"},
      {"tape-pass", 0, "tape passed 1/0/0"},
      {"tape-fail", 1, "tape failed 1/2/2"},
      {"tape-load", 1, "? error ?/?/?"},
      {"bats-fail", 1, "tap failed 1/1/1"},
      {"pytest-conftest-load", 4, "pytest error ?/?/?"},
      {"unittest-pass", 0, "unittest passed 1/0/0"},
      {"unittest-fail", 1, "unittest failed 1/4/2"},
      {"unittest-load", 1, "unittest error 1/1/0"},
      {"unittest-hook", 1, "unittest error 1/1/0"},
      {"unittest-none", 0, "unittest no_tests 0/0/0"},
      {"go-json-pass", 0, "go passed 1/0/0"},
      {"go-json-fail", 1, "go failed 2/3/1"},
      {"go-json-load", 1, "go error 1/0/0"},
      {"go19-json-load", 2, "go error 1/0/0"},
      {"go-json-timeout", 1, "go error 0/0/0"},
      {"ctest-pass", 0, "ctest passed 1/0/0"},
      {"ctest-fail", 8, "ctest failed 1/3/2"},
      {"ctest-make-fail", 2, "ctest failed 1/3/2"},
      {"ctest-v-fail", 8, "ctest failed 1/1/0"},
      {"ctest-nested", 8, "ctest failed 0/1/0"},
      {"ctest-unbuilt", 8, "ctest failed 1/1/0"},
      {"ctest-load", 2, "? error ?/?/?"},
      {"ctest-none", 0, "ctest no_tests 0/0/0"},
      {"maven-pass", 0, "maven passed 1/0/0"},
      {"maven-fail", 1, "maven failed 2/2/1"},
      {"maven-q-fail", 1, "maven failed 2/2/1"},
      {"maven-load", 1, "? error ?/?/?"},
      {"maven-none", 0, "maven no_tests 0/0/0"},
      {"gradle-pass", 0, "gradle passed ?/0/?"},
      {"gradle-cached", 0, "gradle passed ?/0/?"},
      {"gradle-fail", 1, "gradle failed 2/2/1"},
      {"gradle4-fail", 1, "gradle failed 2/2/1"},
      {"gradle-load", 1, "? error ?/?/?"},
      {"gradle-none", 0, "gradle no_tests 0/0/0"},
      {"npm-workspaces", 1, "node:test failed 2/1/0"},
      {"pnpm-fail", 1, "node:test failed 2/1/0"},
      {"turbo-fail", 1, "node:test failed 2/1/0"},
      {"concurrently-fail", 1, "node:test failed 2/1/0"},
      {"eslint-first", 1, "? error ?/?/?"},
  };
  for (const auto& run : runs) {
    INFO(run.fixture);
    const auto output = fixture(run.fixture);
    CHECK(verdict(summary_of(output, run.exit_code)) == run.verdict);
    CHECK(verdict(summary_of({output.err + output.out}, run.exit_code)) == run.verdict);
  }
}

TEST_CASE("node:test names the tests that failed, not their suites or a todo") {
  for (const auto* name : {"node20-tap-fail", "node22-tap-fail", "node20-spec-fail", "node22-spec-fail"}) {
    INFO(name);
    CHECK(summary_of(fixture(name), 1).failing_tests == Lines{"adds tax #1", "charges once", "waits"});
  }
  CHECK(failures_in("node20-tap-fail") ==
        Lines{"adds tax #1 @ test/cart.test.js:6 Expected values to be strictly equal: 110 !== 120",
              "charges once @ test/cart.test.js:11 card isn't set",
              "waits @ test/cart.test.js:13 test timed out after 10ms"});
  CHECK(failures_in("node22-spec-fail").at(1) ==
        "charges once @ test/cart.test.js:11 TypeError: card isn't set");
}

TEST_CASE("node:test reports the hook that cancelled a suite's tests") {
  for (const auto* name : {"node22-tap-hook", "node22-spec-hook"}) {
    INFO(name);
    const auto summary = summary_of(fixture(name), 1);
    CHECK(summary.failing_tests == Lines{"starts empty"});
    CHECK(failures(summary).at(1).starts_with("cart @ test/cart.test.js:3 "));
    CHECK(failures(summary).at(1).ends_with("no database"));
  }
}

TEST_CASE("jest's failures have a place and a message, with or without colour") {
  CHECK(failures_in("jest-fail") ==
        Lines{"cart › adds tax @ test/cart.test.js:3 expect(received).toBe(expected) // Object.is equality "
              "Expected: 120 Received: 110",
              "cart › charges once @ test/cart.test.js:4 TypeError: no card"});
  CHECK(failures_in("jest-colour") == failures_in("jest-fail"));
}

TEST_CASE("jest's recap does not count failures again") {
  const std::string file = "FAIL web a.test.js (5.1 s)\n  ● adds\n\n    wrong\n\n";
  const auto summary =
      summary_of({file + "Summary of all failing tests\n" + file + "Tests: 1 failed, 1 total"}, 1);
  CHECK(failures(summary) == Lines{"adds @ a.test.js:0 wrong"});
  CHECK(summary.failures_total == 1);
}

TEST_CASE("pytest's ids are joined to the uncut messages of their tracebacks") {
  const Lines expected{
      "test_cart.py::TestTotals::test_adds_tax[net - tax] @ test_cart.py:17 assert 110 == 120",
      "test_cart.py::test_charges_once @ test_cart.py:4 ValueError: the card was declined "
      "because its issuer did not answer in time",
      "test_cart.py::test_saves @ test_cart.py:8 RuntimeError: no database"};
  for (const auto* name : {"pytest-fail", "pytest-q-fail", "pytest-qq-fail"}) {
    CHECK(failures_in(name) == expected);
  }
  CHECK(summary_of(fixture("pytest-rN-fail"), 1).failing_tests ==
        Lines{"TestTotals.test_adds_tax[net - tax]", "test_charges_once", "test_saves"});
}

TEST_CASE("cargo's failures come from every test binary") {
  CHECK(
      failures_in("cargo-fail") ==
      Lines{
          "tests::charges_once @ ?:0 Error: \"no card\"",
          "tests::refuses_debt @ ?:0 note: test did not panic as expected at src/lib.rs:11:32",
          "tests::adds_tax @ src/lib.rs:8 assertion `left == right` failed left: 110 right: 120",
          "src/lib.rs - total (line 1) @ src/lib.rs:1 assertion `left == right` failed left: 110 right: 1"});
  CHECK(failures_in("cargo-nocapture") == Lines{"a @ ?:0 ?"});
}

TEST_CASE("go's logs reach the subtest that wrote them") {
  const Lines expected{"TestTotals/adds_tax @ cart_test.go:6 got 110, want 120",
                       "TestCharge @ cart_test.go:9 no card"};
  CHECK(failures_in("go-fail") == expected);
  CHECK(failures_in("go-v-fail") == expected);
  CHECK(failures_in("go-parallel") == Lines{"TestP/b @ a_test.go:3 bad b", "TestP/a @ a_test.go:3 bad a"});
  CHECK(failures_in("go-panic") ==
        Lines{"TestCharge @ cart/cart_test.go:5 panic: assignment to entry in nil map"});
}

TEST_CASE("mocha's names span lines") {
  CHECK(
      failures_in("mocha-fail") ==
      Lines{
          "charges once @ test/cart.test.js:9 TypeError: no card",
          "cart totals adds tax @ test/cart.test.js:5 AssertionError [ERR_ASSERTION]: Expected values to be "
          "strictly equal: 110 !== 120"});
}

TEST_CASE("what kept tests from running is a failure with a cause, and no failing test") {
  const std::vector<std::pair<std::string, std::string>> causes{
      {"node20-tap-load", "test/cart.test.js:1 Error: Cannot find module './missing'"},
      {"node22-spec-load", "test/cart.test.js:1 Error: Cannot find module './missing'"},
      {"jest-load", "test/broken.test.js:1 Cannot find module './missing'"},
      {"pytest-q-load", "test_cart.py:1 ModuleNotFoundError: No module named 'missing'"},
      {"cargo-load", "src/lib.rs:1 error[E0425]: cannot find value `missing`"},
      {"go-load", "cart/cart_test.go:2 undefined: missing"},
      {"go-timeout", "a_test.go:4 panic: test timed out after 1s"},
      {"mocha-load", "test/broken.test.js:1 Error: Cannot find module './missing'"},
      {"vitest-load", "test/cart.test.mjs:1 Error: Cannot find module './missing.mjs'"},
      {"vitest-unhandled", "test/cart.test.mjs:2 Error: no database"},
      {"tap-load", "test/cart.js:1 Error: Cannot find module './missing'"},
      {"tape-load", "test/cart.js:1 Error: Cannot find module './missing'"},
      {"pytest-conftest-load", "conftest.py:1 ModuleNotFoundError: No module named 'missing'"},
      {"unittest-load", "test_cart.py:1 ModuleNotFoundError: No module named 'missing'"},
      {"unittest-hook", "test_cart.py:4 RuntimeError: no database"},
      {"go-json-load", "cart/cart_test.go:2 undefined: missing"},
      {"go19-json-load", "cart/cart_test.go:2 undefined: missing"},
      {"go-json-timeout", "cart/cart_test.go:4 panic: test timed out after 1s"},
      {"ctest-load", "tax.c:1 error: ‘missing’ undeclared"},
      {"ctest-configure", "CMakeLists.txt:16 Cannot find source file: gone.c"},
      {"maven-load", "src/test/java/shop/CartTest.java:3 cannot find symbol"},
      {"gradle-load", "src/test/java/shop/CartTest.java:3 error: cannot find symbol"},
      {"eslint-first", "cart.js:1 'total' is assigned a value but never used"}};
  for (const auto& [name, cause] : causes) {
    const auto summary = summary_of(fixture(name), 1);
    INFO(everything(summary));
    CHECK(summary.failing_tests.empty());
    CHECK(summary.failures_total == 1);
    CHECK(failures(summary).at(0).find(" @ " + cause) != std::string::npos);
  }
}

TEST_CASE("summaries add up, and a green last one hides nothing") {
  const auto summary = summary_of({fixture("node20-tap-fail").out + fixture("node22-spec-pass").out}, 0);
  CHECK(verdict(summary) == "node:test failed 3/4/2");
  CHECK(summary.total == 9);
  CHECK(verdict(summary_of({fixture("mocha-fail").out, fixture("jest-pass").err}, 1)) == "jest failed 2/2/1");
}

TEST_CASE("output with no summary is judged by its exit code") {
  const Output lint{
      "✖ 3 problems (3 errors, 0 warnings)\nnot ok 1 - style\nERROR root:a.py:1 slow\n2 failing\n"};
  const auto summary = summary_of(lint, 1, "npm");
  CHECK(verdict(summary) == "npm error ?/?/?");
  CHECK_FALSE(summary.detected);
  CHECK(summary.failures.empty());
  CHECK(verdict(summary_of(lint, 0)) == "? unknown ?/?/?");
  CHECK(verdict(summary_of({}, 5, "pytest")) == "pytest no_tests ?/?/?");
}

TEST_CASE("passing needs exit 0 and a pass") {
  CHECK(summary_of(fixture("pytest-q-pass"), 1).outcome == TestOutcome::error);
  CHECK(summary_of(fixture("pytest-q-pass"), std::nullopt).outcome == TestOutcome::error);
  CHECK(summary_of({"3 skipped in 0.01s"}, 0).outcome == TestOutcome::no_tests);
  CHECK(summary_of(fixture("pytest-none"), 4).outcome == TestOutcome::error);
  CHECK(verdict(summary_of({"FAILED a.py::printed_by_a_test\n1 passed in 0.01s"}, 0)) ==
        "pytest passed 1/0/0");
}

TEST_CASE("a run that is cut short still names what had failed") {
  const auto whole = fixture("node22-tap-fail").out;
  const auto summary = summary_of({whole.substr(0, whole.find("# Subtest: checkout"))}, std::nullopt);
  CHECK(verdict(summary) == "node:test failed ?/1/?");
  CHECK(summary.failing_tests == Lines{"adds tax #1"});
}

}  // namespace
}  // namespace sandbox

#include <algorithm>

#include "tests/unit/test_report/summaries.hpp"

namespace sandbox {
namespace {

using namespace summaries;

TEST_CASE("unittest names each subtest, and takes the last of chained exceptions") {
  CHECK(failures_in("unittest-fail") ==
        Lines{"test_cart.Cart.test_charges_once @ test_cart.py:3 ValueError: no card",
              "test_cart.Cart.test_adds_tax @ test_cart.py:7 AssertionError: 110 != 120",
              "test_cart.Cart.test_sizes (size=2) @ test_cart.py:13 AssertionError: 2 not less than 2",
              "test_cart.Cart.test_sizes (size=3) @ test_cart.py:13 AssertionError: 3 not less than 2",
              "test_cart.Cart.test_mended @ ?:0 passed, though expected to fail"});
}

TEST_CASE("vitest's tests share the error that they are listed above") {
  const auto summary = summary_of(fixture("vitest-fail"), 1);
  CHECK(failures(summary) ==
        Lines{"test/cart.test.mjs > cart > charges 1 @ test/cart.test.mjs:4 TypeError: no card",
              "test/cart.test.mjs > cart > adds tax @ test/cart.test.mjs:3 AssertionError: expected "
              "{ total: 110 } to deeply equal { total: 120 }"});
  CHECK(summary.failures.at(0).count == 2);
  CHECK(summary.failing_tests.at(2) == "test/cart.test.mjs > cart > charges 2");
}

TEST_CASE("TAP names the assertions that failed, not their parents or a todo") {
  CHECK(failures_in("tap-fail") ==
        Lines{"test/cart.js > adds tax > should be equal @ test/cart.js:2 -120 +110",
              "test/cart.js > charges once > no card @ test/cart.js:3 no card"});
  CHECK(failures_in("tape-fail") ==
        Lines{"adds tax > should be strictly equal @ test/cart.js:2 expected: 120 actual: 110",
              "charges once > TypeError: no card @ test/cart.js:3 TypeError: no card"});
  CHECK(failures_in("bats-fail") == Lines{"adds tax @ cart.bats:3 `[ 110 = 120 ]' failed"});
  CHECK(failures_in("vitest-tap-fail").at(0) ==
        "test/cart.test.mjs > cart > charges 1 @ test/cart.test.mjs:4 no card");
}

TEST_CASE("tap's summary stands alone, and leaves out counts of zero") {
  CHECK(verdict(summary_of({"# { total: 120, pass: 84, fail: 35, todo: 1 }\n"}, 1)) == "tap failed 84/35/1");
  CHECK(verdict(summary_of({"# { total: 2, fail: 2 }\n"}, 1)) == "tap failed 0/2/0");
}

TEST_CASE("TAP from several runners in one stream is counted once") {
  Lines runs{"tape-fail", "node20-tap-fail", "tap-fail", "bats-fail"};
  std::ranges::sort(runs);
  do {
    std::string out;
    for (const auto& run : runs) out += fixture(run).out;
    const auto summary = summary_of({out}, 1);
    INFO(join(runs, ", "));
    CHECK(verdict(summary) == "node:test failed 6/9/6");
    CHECK(summary.failing_tests.size() == 8);
  } while (std::ranges::next_permutation(runs).found);
}

TEST_CASE("ctest finds the cause in what a test printed, and does not count that again") {
  CHECK(failures_in("ctest-fail") == Lines{"adds tax @ tax.c:3 main: Assertion `110 == 120' failed.",
                                           "charges_once @ ?:0 no card", "waits @ ?:0 Timeout"});
  CHECK(failures_in("ctest-gtest-fail") ==
        Lines{"Cart.AddsTax @ cart.cc:3 Failure Expected equality of these values: 110 120"});
  CHECK(failures_in("ctest-nested") == Lines{"python @ test_cart.py:4 AssertionError: 110 != 120"});
}

TEST_CASE("Java's failures are placed at the first frame in the project") {
  const std::string wrong = " @ CartTest.java:5 java.lang.AssertionError: expected:<120> but was:<110>";
  const std::string thrown = " @ Cart.java:4 java.lang.IllegalStateException: no card";
  CHECK(failures_in("maven-q-fail") ==
        Lines{"shop.CartTest.addsTax" + wrong, "shop.CartTest.chargesOnce" + thrown});
  CHECK(failures_in("gradle-full-fail") ==
        Lines{"CartTest > addsTax" + wrong, "CartTest > chargesOnce" + thrown});
  CHECK(failures_in("gradle-fail").at(0) == "CartTest > addsTax @ CartTest.java:5 java.lang.AssertionError");
  CHECK(summary_of(fixture("maven-junit5-fail"), 1).failing_tests == Lines{"shop.CartTest.addsTax"});
}

TEST_CASE("go's events reach the test that they belong to") {
  CHECK(failures_in("go-json-fail") == Lines{"TestTotals/adds_tax @ cart_test.go:4 got \"110\", want <120>",
                                             "TestCharge @ cart_test.go:7 no card"});
  CHECK(failures_in("go-json-panic") ==
        Lines{"TestCharge @ cart/cart_test.go:5 panic: assignment to entry in nil map"});
}

TEST_CASE("a failure behind a prefix names its package") {
  const std::string rest = "] charges once @ packages/cart/cart.test.js:3 no card";
  CHECK(failures_in("pnpm-fail") == Lines{"[packages/cart" + rest});
  CHECK(failures_in("turbo-fail") == Lines{"[@shop/cart" + rest});
  CHECK(failures_in("yarn4-fail") == Lines{"[@shop/cart" + rest});
  CHECK(failures_in("concurrently-fail") == Lines{"[0" + rest});
}

TEST_CASE("two packages that take turns line by line count twice as much as one") {
  const auto doubled = [](const std::string& text, const char* first, const char* second) {
    std::string both;
    for (const auto line : split(text, '\n')) both += fmt::format("{0}{2}\n{1}{2}\n", first, second, line);
    return both;
  };
  for (const auto* name :
       {"jest-fail", "vitest-fail", "mocha-fail", "tap-fail", "pytest-qq-fail", "maven-fail"}) {
    const auto output = fixture(name);
    const auto one = summary_of(output, 1);
    for (const auto& [first, second] : {std::pair{"apps/a test:unit: ", "apps/b test:unit: "},
                                        {"a:test: ", "@x/b:test: "},
                                        {"[a]: ", "[b]: "}}) {
      INFO(name << " behind " << first);
      const auto two =
          summary_of({doubled(output.out, first, second), doubled(output.err, first, second)}, 1);
      CHECK(two.total == 2 * one.total.value());
      CHECK(two.failures_total == 2 * one.failures_total);
      CHECK(two.failures.at(0).message == one.failures.at(0).message);
    }
  }
}

TEST_CASE("a slow package keeps its place while hundreds come and go") {
  const auto jest_summary = [](const std::string& package, std::string_view result) {
    return fmt::format(
        "{0}:test: Test Suites: 1 {1}, 1 total\n{0}:test: Tests: 1 {1}, 1 total\n{0}:test: Snapshots: 0 "
        "total\n",
        package, result);
  };
  std::string out = "slow:test: FAIL a.test.js\nslow:test:   ● adds\n";
  for (int index = 0; index < 300; ++index) out += jest_summary(fmt::format("p{}", index), "passed");
  const auto summary = summary_of({out + "slow:test:     wrong\n" + jest_summary("slow", "failed")}, 1);
  CHECK(verdict(summary) == "jest failed 300/1/0");
  CHECK(failures(summary) == Lines{"[slow] adds @ a.test.js:0 wrong"});
}

TEST_CASE("a stray error explains only a run that broke with no other cause") {
  const auto crash = fixture("tape-load").err;
  CHECK(summary_of({fixture("tape-pass").out, crash}, 0).failures.empty());
  CHECK(summary_of({"", crash}, std::nullopt).failures.empty());
  CHECK(failures(summary_of({fixture("tape-fail").out, crash}, 1)) == failures_in("tape-fail"));
}

TEST_CASE("a file that does not load is shown among thousands of failures") {
  std::string out = "=== short test summary info ===\n";
  for (int index = 0; index < 5000; ++index) out += fmt::format("FAILED a.py::t{0} - wrong {0}\n", index);
  const auto summary = summary_of({out, fixture("jest-load").err}, 1);
  CHECK(summary.failures.at(1).file == "test/broken.test.js");
}

}  // namespace
}  // namespace sandbox

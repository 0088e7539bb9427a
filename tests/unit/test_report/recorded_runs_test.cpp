// The runners of Ruby, C and C++, and Bun and AVA, on their recorded output and their hooks' reports.
#include "tests/unit/test_report/summaries.hpp"

namespace sandbox {
namespace {

using namespace summaries;

TestSummary replay(const std::string& name, std::optional<int> exit_code,
                   std::string_view command = "make test") {
  const auto output = fixture(name);
  TestOutputReader reader;
  reader.feed_stdout(output.out);
  reader.feed_stderr(output.err);
  reader.feed_own_report(read_if_present(fmt::format("{}/{}.events", kFixtures, name)));
  reader.set_command(command);
  return reader.finish(exit_code, {});
}

std::string verdict_and_extent(const TestSummary& summary) {
  return verdict(summary) + (summary.incomplete ? " incomplete" : "");
}

// In most of these, a passing test prints something like its runner's summary.
TEST_CASE("recorded runs pass only if they came to their end") {
  struct Run {
    const char* fixture;
    int exit_code;
    const char* verdict;
  };
  const std::vector<Run> runs{
      {"rspec-pass", 0, "rspec passed 1/0/0"},
      {"rspec-fail", 1, "rspec failed 1/2/2"},
      {"rspec-bail", 1, "rspec failed 1/1/0 incomplete"},
      {"rspec-load", 1, "rspec error 0/1/0 incomplete"},
      {"rspec-exit", 0, "rspec unknown 1/0/0 incomplete"},
      {"rspec-none", 0, "rspec no_tests 0/0/0"},
      {"rspec-dry", 0, "rspec no_tests 0/0/5"},
      {"minitest-pass", 0, "minitest passed 1/0/0"},
      {"minitest-fail", 1, "minitest failed 1/2/1"},
      {"minitest6-fail", 1, "minitest failed 1/2/1"},
      {"minitest-load", 1, "minitest error 0/1/0 incomplete"},
      {"minitest-load-exit", 0, "minitest error 1/1/1 incomplete"},
      {"minitest-exit", 1, "minitest error 1/0/0 incomplete"},
      {"minitest-interrupt", 0, "minitest unknown 1/0/0 incomplete"},
      {"minitest-none", 0, "minitest no_tests 0/0/0"},
      {"meson-pass", 0, "meson passed 1/0/2"},
      {"meson-fail", 3, "meson failed 1/3/2"},
      {"meson112-fail", 1, "meson failed 1/3/2"},
      {"meson-bail", 1, "meson failed 1/1/0 incomplete"},
      {"meson-load", 125, "? error ?/?/?"},
      {"meson-none", 0, "meson no_tests 0/0/0"},
      {"automake-pass", 0, "automake passed 1/0/2"},
      {"automake-fail", 2, "automake failed 1/2/2"},
      {"automake-quiet-fail", 2, "automake failed 1/2/2"},
      {"automake-none", 0, "automake no_tests 0/0/0"},
      {"gtest-pass", 0, "googletest passed 1/0/1"},
      {"gtest-fail", 1, "googletest failed 1/2/2"},
      {"gtest-brief-fail", 1, "googletest failed 1/2/2"},
      {"gtest-load", 1, "googletest error 1/0/1 incomplete"},
      {"gtest-exit", 0, "? unknown ?/?/? incomplete"},
      {"gtest-none", 0, "googletest no_tests 0/0/0"},
      {"catch2-pass", 0, "catch2 passed 1/0/0"},
      {"catch2-fail", 3, "catch2 failed 1/2/0"},
      {"catch2-exit", 0, "? unknown ?/?/?"},
      {"catch3-pass", 0, "catch2 passed 1/0/0"},
      {"catch3-skip", 0, "catch2 passed 1/0/2"},
      {"catch3-fail", 42, "catch2 failed 1/2/2"},
      {"catch3-crash", 134, "catch2 failed 1/1/0 incomplete"},
      {"catch3-exit", 0, "? unknown ?/?/? incomplete"},
      {"catch3-none", 2, "catch2 no_tests 0/0/0"},
      {"doctest-pass", 0, "doctest passed 2/0/5"},
      {"doctest-fail", 1, "doctest failed 2/2/3"},
      {"doctest-crash", 134, "doctest failed 1/1/5 incomplete"},
      {"doctest-exit", 0, "? unknown ?/?/? incomplete"},
      {"doctest-none", 0, "doctest no_tests 0/0/7"},
      {"bun-pass", 0, "bun passed 1/0/2"},
      {"bun-fail", 1, "bun failed 1/3/2"},
      {"bun-bail", 1, "bun failed ?/1/? incomplete"},
      {"bun-load", 1, "bun error 1/1/2 incomplete"},
      {"bun-exit", 0, "? unknown ?/?/? incomplete"},
      {"bun-none", 1, "bun no_tests 0/0/0"},
      {"bun-filtered", 1, "bun no_tests 0/0/0"},
      {"ava-pass", 0, "ava passed 1/0/3"},
      {"ava-fail", 1, "ava failed 1/2/3"},
      {"ava-bail", 1, "ava failed 1/1/2 incomplete"},
      {"ava-load", 1, "ava error 1/0/3 incomplete"},
      {"ava-exit", 1, "ava error 1/0/3 incomplete"},
      {"ava-none", 1, "ava no_tests 0/0/0"},
  };
  for (const auto& run : runs) {
    INFO(run.fixture);
    CHECK(verdict_and_extent(replay(run.fixture, run.exit_code)) == run.verdict);
  }
}

TEST_CASE("a program that passes does not hide one that exited early") {
  for (const std::string runner : {"gtest", "catch3", "doctest", "bun"}) {
    INFO(runner);
    const auto whole = fixture(runner + "-pass");
    const auto cut = fixture(runner + "-exit");
    CHECK(summary_of({whole.out + whole.out, whole.err + whole.err}, 0).outcome == TestOutcome::passed);
    CHECK(summary_of({whole.out + cut.out, whole.err + cut.err}, 0).outcome == TestOutcome::unknown);
    CHECK(summary_of({cut.out + whole.out, cut.err + whole.err}, 0).outcome == TestOutcome::unknown);
  }
}

TEST_CASE("a runner that the command names must report, and no other counts") {
  for (const auto* command : {"bundle exec rspec", "meson test -C build", "bun test", "npx ava"}) {
    INFO(command);
    CHECK(verdict_and_extent(replay("gtest-pass", 0, command)) == "? unknown ?/?/? incomplete");
  }
}

TEST_CASE("Ruby's failures are the same with and without the hook") {
  const Lines rspec{"cart adds tax @ spec/cart_spec.rb:4 expected: 120 got: 110 (compared using ==)",
                    "cart charges once @ lib/cart.rb:2 ArgumentError: no card"};
  const Lines minitest{"CartTest#test_adds_tax @ test/cart_test.rb:5 Expected: 120 Actual: 110",
                       "CartTest#test_charges_once @ lib/cart.rb:2 ArgumentError: no card"};
  for (const std::string name : {"rspec-fail", "rspec-load", "minitest-fail", "minitest6-fail"}) {
    CHECK(everything(summary_of(fixture(name), 1)) == everything(replay(name, 1)));
  }
  CHECK(failures_in("rspec-fail") == rspec);
  CHECK(failures_in("minitest-fail") == minitest);
}

TEST_CASE("without its hook, Ruby cannot pass") {
  for (const auto* name : {"rspec-exit", "minitest-load-exit"}) {
    const auto summary = summary_of(fixture(name), 0);
    CHECK(summary.outcome == TestOutcome::unknown);
    CHECK(summary.reason.value_or("").find("RUBYOPT") != std::string::npos);
  }
}

TEST_CASE("Meson and Automake find the cause in what a test printed") {
  CHECK(failures_in("meson-fail") ==
        Lines{"cart / adds tax @ ../tax.c:2 main: Assertion `110 == 120' failed.",
              "cart / charges once @ ?:0 no card", "cart / waits @ ?:0 TIMEOUT"});
  CHECK(failures_in("automake-fail") ==
        Lines{"tax.sh @ tax.c:2 main: Assertion failed: 110 == 120", "charge.sh @ ?:0 no card"});
  CHECK(failures_in("automake-quiet-fail") == Lines{"tax.sh @ ?:0 ?", "charge.sh @ ?:0 ?"});
}

TEST_CASE("a C++ test's first failed check is its cause") {
  CHECK(failures_in("gtest-fail") ==
        Lines{"Cart.AddsTax @ cart_test.cpp:3 Expected equality of these values: 110 120",
              "Cart.ChargesOnce @ ?:0 C++ exception with description \"no card\" thrown in the test body."});
  CHECK(failures_in("gtest-brief-fail") == failures_in("gtest-fail"));
  CHECK(failures_in("catch2-fail") ==
        Lines{"cart adds tax @ cart_test.cpp:3 CHECK( total == 120 ) with expansion: 110 == 120",
              "cart charges once @ cart_test.cpp:4 due to unexpected exception with message: no card"});
  CHECK(
      failures_in("doctest-fail") ==
      Lines{
          "cart adds tax @ cart_test.cpp:3 CHECK( total == 120 ) is NOT correct! values: CHECK( 110 == 120 )",
          "cart charges once @ cart_test.cpp:4 test case THREW exception: no card"});
}

TEST_CASE("Bun's and AVA's failures have a place and a message") {
  CHECK(failures_in("bun-fail") ==
        Lines{"cart > adds tax @ cart.test.js:4 expect(received).toBe(expected) Expected: 120 Received: 110",
              "cart > charges once @ cart.test.js:5 TypeError: no card",
              "cart > waits @ cart.test.js:0 this test timed out after 10ms."});
  CHECK(failures_in("ava-fail") ==
        Lines{"adds tax @ test/cart.js:3 Difference (- actual, + expected): - 110 + 120",
              "charges once @ test/cart.js:4 Error thrown in test: TypeError { message: 'no card', } "
              "TypeError: no card"});
}

TEST_CASE("what kept these runners' tests from running has a place and a cause") {
  const std::vector<std::pair<std::string, std::string>> causes{
      {"rspec-load", "spec/broken_spec.rb:1 LoadError: cannot load such file -- missing"},
      {"minitest-load", "test/till_test.rb:1 LoadError: cannot load such file -- missing"},
      {"minitest-syntax", "test/till_test.rb:1 SyntaxError: "},
      {"minitest-load-exit", "test/till_test.rb:1 SystemExit: exit"},
      {"meson-load", "../tax.c:1 error: ‘missing’ undeclared"},
      {"meson-configure", "meson.build:2 ERROR: Unknown function \"oops\"."},
      {"gtest-load", "cart_test.cpp:8 Failed no database"},
      {"bun-load", "till.test.js:0 Cannot find module './missing'"},
      {"ava-load", "test/till.js:0 Error [ERR_MODULE_NOT_FOUND]: Cannot find module"},
      {"ava-exit", "test/till.js:2 Error: Unexpected process.exit()"}};
  for (const auto& [name, cause] : causes) {
    const auto summary = replay(name, 1);
    INFO(everything(summary));
    CHECK(summary.failing_tests.empty());
    CHECK(failures(summary).at(0).find(" @ " + cause) != std::string::npos);
  }
  CHECK(failures_in("minitest-load") ==
        Lines{"uncaught exception @ test/till_test.rb:1 cannot load such file -- missing (LoadError)"});
}

TEST_CASE("these runners name what had failed before a timeout") {
  const std::vector<std::array<std::string, 3>> cuts{
      {"meson-fail", "3/6", "meson test"},
      {"automake-fail", "ERROR: charge", "make check"},
      {"gtest-fail", "[ RUN      ] Cart.Charges", "make test"},
      {"catch2-fail", "cart charges", "make test"},
      {"doctest-fail", "TEST CASE:  cart charges", "make test"},
      {"bun-fail", "TypeError: no card", "bun test"},
      {"ava-fail", "  ✘ [fail]: charges", "ava"}};
  for (const auto& [name, end, command] : cuts) {
    INFO(name);
    const auto output = fixture(name).out + fixture(name).err;
    TestOutputReader reader;
    reader.feed_stdout(output.substr(0, output.find(end)));
    reader.set_command(command);
    const auto summary = reader.finish({}, {});
    CHECK(summary.incomplete);
    CHECK(summary.failing_tests.size() == 1);
  }
}

}  // namespace
}  // namespace sandbox

#include "tests/unit/test_report/summaries.hpp"

namespace sandbox {
namespace {

constexpr auto kCatch2Pass =
    "===============================================================================\n"
    "All tests passed (1 assertion in 1 test case)\n";
constexpr auto kBriefPass = "[==========] 1 test from 1 test suite ran. (0 ms total)\n[  PASSED  ] 1 test.\n";

TestOutcome outcome_with_programs(std::string_view command, const std::string& output,
                                  std::string_view survey) {
  TestOutputReader reader;
  reader.feed_stdout(output);
  reader.feed_test_programs(survey);
  reader.set_command(command);
  return reader.finish(0, {}).outcome;
}

TEST_CASE("each start of a test program that may begin in silence needs a summary") {
  using enum TestOutcome;
  const auto* two = "ran catch2 /w/a\nran catch2 /w/b\n";
  CHECK(outcome_with_programs("make test", kCatch2Pass, two) == unknown);
  CHECK(outcome_with_programs("make test", std::string(kCatch2Pass) + kCatch2Pass, two) == passed);
  CHECK(outcome_with_programs("./a [x] && timeout 9 ./a [y]", kCatch2Pass, two) == unknown);
  CHECK(outcome_with_programs("make test", kBriefPass, "ran googletest /w/a\nran googletest /w/b\n") ==
        unknown);
  CHECK(outcome_with_programs("make test", kBriefPass, "ran googletest /w/a\nran catch2 /w/b\n") == unknown);
}

TEST_CASE("a test program that was only built or listed needs no summary") {
  using enum TestOutcome;
  CHECK(outcome_with_programs("make && ./a", kCatch2Pass, "ran catch2 /w/a\nran catch2 /w/b\n") == passed);
  CHECK(outcome_with_programs("./check.sh", kCatch2Pass, "ran catch2 /w/a\nlisted catch2 /w/b\n") == passed);
  CHECK(outcome_with_programs("make test",
                              "[==========] Running 1 test from 1 test suite.\n" + std::string(kBriefPass),
                              "ran googletest /w/a\nran googletest /w/b\n") == passed);
}

}  // namespace
}  // namespace sandbox

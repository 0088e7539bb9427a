#include "project/results/ranking.hpp"

#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

struct Facts {
  TestOutcome outcome = TestOutcome::passed;
  std::int64_t passed = 10;
  std::int64_t failed = 0;
  int exit_code = 0;
  std::int64_t files = 1;
  std::int64_t lines = 1;
  std::int64_t milliseconds = 10'000;
  bool incomplete = false;
  std::int64_t skipped = 0;
  std::int64_t test_insertions = 0;
  std::int64_t test_deletions = 0;
};

Candidate candidate(const std::string& id, const Facts& facts) {
  return {"label " + id,
          {.experiment = {.id = id},
           .last_exit_code = facts.exit_code,
           .job_time_ms = facts.milliseconds,
           .test_summary = TestSummary{.passed = facts.passed,
                                       .failed = facts.failed,
                                       .skipped = facts.skipped,
                                       .outcome = facts.outcome,
                                       .incomplete = facts.incomplete},
           .test_exit_code = facts.exit_code,
           .changes = ChangeStats{.files_modified = facts.files,
                                  .insertions = facts.lines,
                                  .test_insertions = facts.test_insertions,
                                  .test_deletions = facts.test_deletions}}};
}

/// The same in either order.
std::string winner(const Facts& a, const Facts& b) {
  const auto forwards = compare({candidate("a", a), candidate("b", b)}).recommended_id;
  CHECK(forwards == compare({candidate("b", b), candidate("a", a)}).recommended_id);
  return forwards.value_or("tie");
}

}  // namespace

TEST_CASE("each criterion outweighs all later ones") {
  using enum TestOutcome;
  CHECK(winner({.outcome = failed, .passed = 1, .failed = 9, .files = 9}, {.outcome = error, .passed = 0}) ==
        "a");
  CHECK(winner({.outcome = failed, .passed = 9, .failed = 1, .exit_code = 1},
               {.outcome = failed, .passed = 8, .failed = 2}) == "a");
  CHECK(winner({.files = 9}, {.exit_code = 1}) == "a");
  CHECK(winner({.lines = 99}, {.files = 2}) == "a");
  CHECK(winner({.milliseconds = 99'000}, {.lines = 2}) == "a");
}

TEST_CASE("time decides only beyond a fifth") {
  CHECK(winner({.milliseconds = 8000}, {}) == "a");
  CHECK(winner({.milliseconds = 8001}, {}) == "tie");
  CHECK(winner({.milliseconds = 3}, {.milliseconds = 9}) == "tie");
  CHECK(compare({candidate("a", {}), candidate("b", {})})
            .recommendation->starts_with("label a (a) and label b (b) are indistinguishable"));
}

TEST_CASE("failed exploratory commands cost nothing, not even time") {
  auto curious = candidate("a", {.milliseconds = 60'000});
  curious.report.failed_commands = 5;
  curious.report.last_exit_code = 1;
  curious.report.failed_command_time_ms = 50'000;
  CHECK(compare({curious, candidate("b", {})}).recommended_id == std::nullopt);
}

TEST_CASE("a run that counts no passes is not taken for one that ran no tests") {
  auto quiet = candidate("a", {});
  quiet.report.test_summary = TestSummary{.framework = "go", .failed = 0, .outcome = TestOutcome::passed};
  const auto comparison = compare({quiet, candidate("b", {.lines = 2})});
  CHECK(comparison.recommendation ==
        "label a (a) is the best: 0 failed tests, exit code 0, 1 file changed (+1 -0). It wins by fewer "
        "lines changed.");
  CHECK(comparison.notes ==
        Strings{"label a (a) has no count of its tests, so skipped ones would not show."});
}

TEST_CASE("a run that shows no tests at all ran fewer, and any runner's missing count is named") {
  const auto notes_on = [](const TestSummary& summary) {
    auto first = candidate("a", {});
    first.report.test_summary = summary;
    return compare({first, candidate("b", {.passed = 7})}).notes;
  };
  CHECK(notes_on({.outcome = TestOutcome::unknown}) ==
        Strings{"label a (a) ran fewer tests than its rivals: 0 against 7."});
  CHECK(notes_on({.framework = "gradle", .failed = 0, .outcome = TestOutcome::passed}) ==
        Strings{"label a (a) has no count of its tests, so skipped ones would not show."});
}

TEST_CASE("a file counts as a test by its path, unless it is new") {
  const auto altered = [](const std::string& path, bool is_new = false) {
    const auto before = is_new ? std::nullopt : std::optional(FileVersion{});
    return stats_of({{{.path = path, .before = before, .after = FileVersion{}}}}).test_files_altered == 1;
  };
  for (const auto* path : {"a_test.go", "test/a.js", "x/test_a.py", "a.spec.ts", "src/CartTest.java"})
    CHECK(altered(path));
  for (const auto* path : {"latest.go", "contest/a.js", "testing.py", "src/Attest.java"})
    CHECK_FALSE(altered(path));
  CHECK_FALSE(altered("a_test.go", true));
}

TEST_CASE("deleting tests does not beat passing them") {
  const auto comparison = compare({candidate("a", {.passed = 7}), candidate("b", {.files = 5, .lines = 80})});
  CHECK(comparison.recommendation->starts_with("label b (b)"));
  CHECK(comparison.notes == Strings{"label a (a) ran fewer tests than its rivals: 7 against 10."});
}

TEST_CASE("an incomplete run never outranks a complete one") {
  using enum TestOutcome;
  const Facts whole{.outcome = failed, .passed = 713, .failed = 8, .files = 9};
  CHECK(winner(whole, {.outcome = failed, .passed = 131, .failed = 7}) == "a");
  CHECK(winner(whole, {.outcome = failed, .passed = 720, .failed = 1, .incomplete = true}) == "a");
  CHECK(winner(whole, {.passed = 1}) == "a");
  auto with_new_test = whole;
  with_new_test.test_insertions = 2;
  CHECK(winner(with_new_test, {.outcome = failed, .passed = 131, .failed = 7}) == "a");
}

TEST_CASE("empty cases do not win among rivals that have the same failure left") {
  using enum TestOutcome;
  CHECK(winner({.outcome = failed, .passed = 2, .failed = 1},
               {.outcome = failed, .passed = 7, .failed = 1, .files = 2, .test_insertions = 3}) == "a");
  for (const auto* path : {"shop/tests.py", "test.js", "test-cart.js", "cart-test.js"})
    CHECK(is_test_path(path));
  for (const auto* path : {"latest.js", "contest/a.c", "inspect.py"}) CHECK_FALSE(is_test_path(path));
}

TEST_CASE("a test that did not run counts as failed") {
  using enum TestOutcome;
  CHECK(winner({.outcome = failed, .passed = 99, .failed = 1, .exit_code = 1, .files = 9}, {.passed = 99}) ==
        "a");
  CHECK(winner({.passed = 99, .files = 9}, {.outcome = failed, .passed = 92, .failed = 8}) == "a");
}

TEST_CASE("extra tests do not win by themselves, and do not excuse a rival's lost ones") {
  const Facts extra{.passed = 30, .files = 2, .test_insertions = 3};
  CHECK(winner({}, extra) == "a");
  CHECK(compare({candidate("a", {}), candidate("b", extra)}).notes.empty());
  CHECK(winner(extra, {.passed = 9, .test_deletions = 2}) == "a");
  CHECK(winner(extra, {.passed = 9, .skipped = 1}) == "a");
}

TEST_CASE("a fix beats a rewritten test, however small that is") {
  CHECK(winner({.files = 3, .lines = 50}, {.test_insertions = 1, .test_deletions = 1}) == "a");
}

TEST_CASE("a result that is older than its code recommends nothing") {
  auto stale = candidate("a", {});
  stale.report.edited_since_tests = true;
  const auto comparison = compare({stale, candidate("b", {.files = 2})});
  CHECK(comparison.recommended_id == std::nullopt);
  CHECK(contains(*comparison.recommendation, "call run_tests"));
}

TEST_CASE("a winner whose run was incomplete is recommended only with that said") {
  const auto comparison =
      compare({candidate("a", {.outcome = TestOutcome::failed, .failed = 1, .incomplete = true}),
               candidate("b", {.outcome = TestOutcome::error, .passed = 0})});
  CHECK(contains(*comparison.recommendation, "But its test run was incomplete"));
}

TEST_CASE("one result is not enough for a recommendation") {
  auto stale = candidate("a", {.files = 0});
  stale.report.edited_since_tests = true;
  const auto comparison = compare({stale, {"idle", {.experiment = {.id = "b"}}}});
  CHECK(comparison.recommendation == std::nullopt);
  for (const char* note : {"(a) has no changes", "(a) was edited since", "(b) is not ranked"}) {
    CHECK(contains(join(comparison.notes, "\n"), note));
  }
}

}  // namespace sandbox::testing

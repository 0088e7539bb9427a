#include "project/results/unread_changes.hpp"

#include "tests/support/catch.hpp"

namespace sandbox::project {
namespace {

using Use = EditedFile::Use;

TestSummary after_edits(std::vector<EditedFile> files, TestOutcome outcome = TestOutcome::passed) {
  TestSummary summary{.outcome = outcome};
  note_unread(summary, std::move(files), 100);
  return summary;
}

TEST_CASE("unread changes: a pass stands unless no edited source file was read") {
  CHECK(after_edits({}).outcome == TestOutcome::passed);
  CHECK(after_edits({{"README.md", Use::unread}, {"index.d.ts", Use::unread}}).outcome ==
        TestOutcome::passed);
  CHECK(after_edits({{"a.c", Use::unread}, {"b.js", Use::read}}).outcome == TestOutcome::passed);
  CHECK(after_edits({{"a.c", Use::unknown}}).outcome == TestOutcome::unknown);
  CHECK(after_edits({{"generated.js", Use::unread, 100}}).outcome == TestOutcome::passed);

  CHECK(after_edits({{"a.c", Use::unread}, {"package.json", Use::read}}).outcome == TestOutcome::unknown);
  CHECK(after_edits({{"a.c", Use::unread}, {"test/a.js", Use::read}}).outcome == TestOutcome::unknown);
  CHECK(after_edits({{"tests/a.rs", Use::unread}}).outcome == TestOutcome::unknown);
  CHECK(after_edits({{"a.c", Use::unread}}, TestOutcome::failed).outcome == TestOutcome::failed);
}

TEST_CASE("unread changes: an edit that an earlier run read does not vouch for a later one") {
  const auto outcome_after = [](const std::vector<std::int64_t>& run_ends) {
    TestSummary summary{.outcome = TestOutcome::passed};
    note_unread(summary, {{"app.js", Use::read, 10}, {"lib.c", Use::unread, 30}}, 100, run_ends);
    return summary.outcome;
  };
  CHECK(outcome_after({5}) == TestOutcome::passed);
  CHECK(outcome_after({5, 20}) == TestOutcome::unknown);
  CHECK(outcome_after({5, 20, 40}) == TestOutcome::unknown);
}

TEST_CASE("unread changes: source code is listed first") {
  CHECK(after_edits({{"NOTES", Use::unread}, {"b.js", Use::read}, {"src/a.c", Use::unread}}).unread_changes ==
        std::vector<std::string>{"src/a.c", "NOTES"});
}

}  // namespace
}  // namespace sandbox::project

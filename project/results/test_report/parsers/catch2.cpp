#include <utility>

#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

/// A test case that has something to say gets a heading between two lines of dashes.
class Catch2Parser final : public Parser {
 public:
  Catch2Parser() : Parser("catch2") {}

  void read_line(std::string_view line) override {
    const bool follows_rule = std::exchange(after_rule_, line.starts_with("===================="));
    if (follows_rule && read_summary(line)) return;
    // Version 2 says nothing until a test fails.
    if (line.starts_with("Randomness seeded to: ")) {
      ++findings().announced_runs;
      findings().is_framed = true;
    }
    if (line.ends_with(" host application.") && contains(line, " is a Catch")) {
      findings().is_midway = findings().is_framed = true;
    }
    if (!findings().is_midway) return;
    if (line.starts_with("--------------------")) {
      after_dashes_ = true;
    } else if (std::exchange(after_dashes_, false)) {
      read_heading(line);
    } else if (line.ends_with(": FAILED:")) {
      read_complaint(line);
    } else if (current_ && line.empty()) {
      failed_.take(current_);
    } else if (current_) {
      if (line == "due to a fatal error condition:") findings().stop("A test crashed its program.");
      current_->add_to_message(line);
    }
  }

  Findings finish() override {
    failed_.take(current_);
    findings().failures.append(failed_);
    return std::move(findings());
  }

 private:
  /// The second line of dashes is followed by the test's place.
  void read_heading(std::string_view line) {
    static const Pattern place(R"(\.\w+:\d+$)");
    if (place.find(line) || line == name_) return;
    name_ = line;
    has_failed_ = false;
  }

  /// The first of a test case's failures is its cause.
  void read_complaint(std::string_view line) {
    static const Pattern place(R"(^(.+):(\d+): FAILED:$)");
    const auto found = place.find(line);
    if (found && !std::exchange(has_failed_, true)) current_.emplace(name_, "", found[1], found[2]);
  }

  bool read_summary(std::string_view line) {
    static const Pattern all_passed(R"(^All tests passed \(\d+ assertions? in (\d+) test cases?\)$)");
    static const Pattern columns(R"(^test cases: +\d+ \| )");
    Counts counts;
    if (const auto found = all_passed.find(line)) {
      counts.passed = parse_count(found[1]);
    } else if (columns.find(line)) {
      const auto expected = count_before("failed as expected", line);
      const auto before_expected = expected > 0 ? line.substr(0, line.rfind('|')) : line;
      counts = {.passed = count_before("passed", line),
                .failed = count_before("failed", before_expected),
                .skipped = count_before("skipped", line) + expected};
    } else if (line == "No tests ran") {
      findings().no_tests_exit_code = 2;
    } else {
      return false;
    }
    findings().add_summary({counts, true});
    failed_.take(current_);
    // A test that may fail is printed like any other.
    if (counts.failed > 0) findings().failures.append(failed_);
    failed_ = {};
    name_.clear();
    findings().is_midway = false;
    return true;
  }

  bool after_rule_ = false;
  bool after_dashes_ = false;
  std::string name_;
  bool has_failed_ = false;
  std::optional<Failure> current_;
  FailureLog failed_;
};

}  // namespace

std::unique_ptr<Parser> make_catch2_parser() { return std::make_unique<Catch2Parser>(); }

}  // namespace sandbox::test_report

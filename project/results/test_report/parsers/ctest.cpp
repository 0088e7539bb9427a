#include <algorithm>

#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/traces.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

/// Each test has a line with its result. With `--output-on-failure`, what it printed follows.
class CTestParser final : public Parser {
 public:
  CTestParser() : Parser("ctest") {}

  void read_line(std::string_view line) override {
    static const Pattern start(R"(^ +Start +\d+: |^test \d+$|^The following tests )");
    if (line.ends_with(" sec") && read_result(line)) return;
    if (contains(line, "% tests passed") && read_summary(line)) return;
    if (line.starts_with("    ") && contains(line, " Start ") && start.find(line)) {
      has_started_test_ = findings().is_framed = true;
    }
    if (current_) return start.find(line) ? close_failure() : current_->read_output(line);
    if (line == "No tests were found!!!") {
      findings().add_counts({});
      findings().is_framed = true;
      findings().no_tests_exit_code = 8;
    }
  }

  bool is_quoting() const override { return current_.has_value(); }

  Findings finish() override {
    close_failure();
    findings().failures.append(failed_);
    // With no tests, CTest says so on its other stream.
    findings().is_midway = has_started_test_;
    return std::move(findings());
  }

 private:
  bool read_result(std::string_view line) {
    static const Pattern result(
        R"(^ *(?:\d+/\d+ +)?Test +#\d+: (.+?) \.*(?: +Passed|([A-Za-z ]*)\*\*\*(.*?)) +[\d.]+ sec$)");
    static const Pattern place_in_run(R"(^ *(\d+)/(\d+) )");
    const auto found = result.find(line);
    if (!found) return false;
    close_failure();
    ++results_;
    has_started_test_ = findings().is_framed = true;
    if (const auto position = place_in_run.find(line)) tests_left_ = position[1] != position[2];
    const auto status = found[2].empty() ? found[3] : found[2];
    if (status == "Skipped") {
      ++skipped_;
    } else if (status == "Not Run (Disabled)") {
      ++disabled_;
    } else if (!status.empty()) {
      current_.emplace(found[1], status == "Failed" ? "" : status);
    }
    return true;
  }

  bool read_summary(std::string_view line) {
    static const Pattern summary(R"(^\d+% tests passed(?:, (\d+) tests? failed)? out of (\d+)$)");
    const auto found = summary.find(line);
    if (!found) return false;
    const auto failed = parse_count(found[1]);
    // After a failed test's output, a summary that does not fit the results is a part of that output.
    if (current_ && (failed == 0 || parse_count(found[2]) > results_)) return false;
    close_failure();
    // The total includes skipped tests, and leaves disabled ones out.
    const auto passed = std::max<std::int64_t>(parse_count(found[2]) - failed - skipped_, 0);
    findings().add_counts({.passed = passed, .failed = failed, .skipped = skipped_ + disabled_});
    // With `--repeat`, a test can fail and then pass.
    if (failed > 0) findings().failures.append(failed_);
    if (tests_left_) findings().stop("CTest stopped before its last test.");
    has_started_test_ = tests_left_ = false;
    failed_ = {};
    results_ = skipped_ = disabled_ = 0;
    return true;
  }

  void close_failure() { failed_.take(current_); }

  /// Since the last summary.
  bool has_started_test_ = false;
  bool tests_left_ = false;
  FailureLog failed_;
  std::int64_t results_ = 0;
  std::int64_t skipped_ = 0;
  std::int64_t disabled_ = 0;
  std::optional<ProgramOutput> current_;
};

}  // namespace

std::unique_ptr<Parser> make_ctest_parser() { return std::make_unique<CTestParser>(); }

}  // namespace sandbox::test_report

#include "core/base/text.hpp"
#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/traces.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

constexpr std::string_view kLoadError = "Exception during run: ";

/// The counts come first, then the failures, numbered from 1.
class MochaParser final : public Parser {
 public:
  MochaParser() : Parser("mocha") {}

  void read_line(std::string_view line) override {
    const auto text = trim(line);
    const bool starts_with_digit = !text.empty() && text[0] >= '0' && text[0] <= '9';
    if (starts_with_digit && (read_count(text) || read_heading(line))) return;
    if (!text.empty()) end_summary();
    if (starts_with_digit && !current_) note_failure(line);
    if (line.starts_with("  ") && (text.starts_with("✔ ") || text.starts_with("✓ "))) has_results_ = true;
    if (text.starts_with(kLoadError)) {
      open_failure("loading the test files").is_error = true;
      current_->read_line(text.substr(kLoadError.size()));
    } else if (text.starts_with("Error: No test files found")) {
      findings().add_summary({{}, true});
      findings().no_tests_exit_code = 1;
    } else if (current_) {
      read_detail(line, text);
    }
  }

  Findings finish() override {
    close_failure();
    end_summary();
    if (findings().empty()) findings().failures_if_it_ran = so_far_;
    return std::move(findings());
  }

 private:
  bool read_count(std::string_view text) {
    static const Pattern count_line(R"(^(\d+) (passing|pending|failing)(?: \(\d+\w+\))?$)");
    const auto found = count_line.find(text);
    if (!found || (!summary_ && found[2] != "passing")) return false;
    const auto count = parse_count(found[1]);
    close_failure();
    if (found[2] == "passing") {
      end_summary();
      summary_ = {{.passed = count}, has_results_ || so_far_.tests() > 0};
    }
    if (found[2] == "pending") summary_->counts += {.skipped = count};
    if (found[2] == "failing") {
      summary_->counts += {.failed = count};
      failures_promised_ = count;
      failures_read_ = 0;
    }
    return true;
  }

  void end_summary() {
    if (summary_) findings().add_summary(*summary_);
    summary_.reset();
  }

  void note_failure(std::string_view line) {
    static const Pattern numbered(R"(^  +(\d+)\) (.*))");
    const auto found = numbered.find(line);
    if (found && parse_count(found[1]) == so_far_.tests() + 1) so_far_.add_test(Failure(found[2]));
  }

  bool read_heading(std::string_view line) {
    static const Pattern heading(R"(^  (\d+)\) (.*))");
    const auto found = failures_read_ < failures_promised_ ? heading.find(line) : std::nullopt;
    if (!found || parse_count(found[1]) != failures_read_ + 1) return false;
    ++failures_read_;
    open_failure("");
    add_to_title(found[2]);
    return true;
  }

  /// Each enclosing suite has a line of its own, and a colon ends the last.
  void add_to_title(std::string_view text) {
    in_title_ = !text.ends_with(':');
    if (!in_title_) text.remove_suffix(1);
    current_->rename(current_->name() + " " + std::string(text));
  }

  void read_detail(std::string_view line, std::string_view text) {
    blank_lines_ = line.empty() ? blank_lines_ + 1 : 0;
    if (blank_lines_ == 3) return close_failure();
    if (in_title_) return add_to_title(text);
    if (text == "+ expected - actual") current_->end_message();
    current_->read_line(line);
  }

  Failure& open_failure(std::string_view name) {
    close_failure();
    in_title_ = false;
    blank_lines_ = 0;
    return current_.emplace(name);
  }

  void close_failure() { findings().failures.take(current_); }

  /// The one being read.
  std::optional<Summary> summary_;
  bool has_results_ = false;
  /// Failures are numbered as they happen, too.
  FailureLog so_far_;
  std::int64_t failures_promised_ = 0;
  std::int64_t failures_read_ = 0;
  std::optional<JavaScriptError> current_;
  bool in_title_ = false;
  /// Three in a row end the report.
  int blank_lines_ = 0;
};

}  // namespace

std::unique_ptr<Parser> make_mocha_parser() { return std::make_unique<MochaParser>(); }

}  // namespace sandbox::test_report

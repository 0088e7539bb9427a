#include <utility>
#include <vector>

#include "core/base/text.hpp"
#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {
namespace {

constexpr std::string_view kFail = " FAIL  ";
constexpr std::string_view kFrame = " ❯ ";
constexpr std::string_view kCross = "× ";
// No summary names more tests than this.
constexpr std::size_t kMaxSharers = 25;

/// Failures come in sections, between rules. Tests with the same error are listed together above it.
class VitestParser final : public Parser {
 public:
  VitestParser() : Parser("vitest") {}

  void read_line(std::string_view line) override {
    const bool follows_files = std::exchange(after_files_, line.starts_with(" Test Files  "));
    if (line.starts_with("⎯")) return read_rule(line);
    if (line.starts_with("      Tests  ")) return read_summary(line, follows_files);
    if (line.starts_with("   ") && trim(line).starts_with(kCross))
      note_failure(trim(line).substr(kCross.size()));
    if (line.starts_with("No test files found, exiting with code")) {
      findings().add_summary({{}, true});
      findings().no_tests_exit_code = 1;
    } else if (section_ != Section::none && line.starts_with(kFail)) {
      read_heading(trim(line.substr(kFail.size())));
    } else if (sharers_ > 0) {
      read_detail(line);
    }
  }

  Findings finish() override {
    close_failure();
    if (findings().empty()) findings().failures_if_it_ran = so_far_;
    return std::move(findings());
  }

 private:
  enum class Section { none, tests, errors };

  void read_rule(std::string_view line) {
    static const Pattern title(
        R"( (Failed Tests|Failed Suites|Unhandled (?:Rejection|Error)|Uncaught Exception|Startup Error) )");
    close_failure();
    const auto found = title.find(line);
    if (!found) return;
    findings().is_framed = true;
    section_ = found[1] == "Failed Tests" ? Section::tests : Section::errors;
    if (!found[1].starts_with("Failed")) add_sharer(to_lower(found[1]));
  }

  void read_heading(std::string_view heading) {
    // A test with several errors has its heading repeated for each.
    if (heading == last_heading_) return;
    last_heading_ = heading;
    if (!error_.message().empty()) close_failure();
    static const Pattern parts(R"(^((?:\S+ +)??(\S+?)(?: > .*?)?)(?: \[ \S+ \])?$)");
    const auto found = parts.find(heading);
    if (found && sharers_ == 0) error_.locate(found[2]);
    add_sharer(found ? found[1] : heading);
  }

  void add_sharer(std::string_view name) {
    if (names_.size() < kMaxSharers) names_.push_back(Failure(name).name());
    ++sharers_;
  }

  void read_detail(std::string_view line) {
    if (line.starts_with(kFrame) || line.starts_with("    at ")) {
      in_message_ = false;
      if (!error_.has_line()) locate_from(line, error_);
    } else if (line.starts_with("- Expected") || line.starts_with("Expected: ")) {
      in_message_ = false;
    } else if (in_message_) {
      error_.add_to_message(line);
    }
  }

  void note_failure(std::string_view text) {
    static const Pattern timed(R"(^(.*) \d+ms$)");
    if (const auto found = timed.find(text)) so_far_.add_test(Failure(found[1]));
  }

  void read_summary(std::string_view line, bool is_framed) {
    static const Pattern summary(R"(^ +Tests  (?:no tests|\d+ [a-z].* \((\d+)\))$)");
    const auto found = summary.find(line);
    if (!found) return;
    close_failure();
    const Counts counts{.passed = count_before("passed", line) + count_before("expected fail", line),
                        .failed = count_before("failed", line),
                        .skipped = count_before("skipped", line) + count_before("todo", line)};
    findings().add_summary({counts, is_framed});
    if (is_framed && counts.total() < parse_count(found[1]))
      findings().stop("Vitest stopped before its last test.");
    section_ = Section::none;
    last_heading_.clear();
  }

  void close_failure() {
    for (std::size_t index = 0; index < sharers_; ++index) {
      if (index < names_.size()) error_.rename(names_[index]);
      error_.is_error = section_ != Section::tests;
      findings().failures.add(error_);
    }
    names_.clear();
    sharers_ = 0;
    error_ = {};
    in_message_ = true;
  }

  Section section_ = Section::none;
  bool after_files_ = false;
  /// The tests that were marked as failed, for a run that never gets to its sections.
  FailureLog so_far_;
  std::string last_heading_;
  /// The error being read, how many tests share it, and the first of their names.
  Failure error_;
  std::size_t sharers_ = 0;
  std::vector<std::string> names_;
  bool in_message_ = true;
};

}  // namespace

std::unique_ptr<Parser> make_vitest_parser() { return std::make_unique<VitestParser>(); }

}  // namespace sandbox::test_report

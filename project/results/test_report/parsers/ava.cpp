#include <utility>

#include "core/base/text.hpp"
#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/traces.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

/// A line for each test, then the failures in full, then the counts, with a short rule before each part.
class AvaParser final : public Parser {
 public:
  AvaParser() : Parser("ava") {}

  void read_line(std::string_view line) override {
    const auto text = trim(line);
    if (text.empty()) {
      ++blank_lines_;
      return;
    }
    const bool follows_gap = std::exchange(blank_lines_, 0) >= 3;
    if (text.starts_with("`--fail-fast` is on. At least "))
      findings().stop("AVA stopped before its last test.");
    if (text.starts_with("`--fail-fast` is on")) return;
    const bool follows_rule = std::exchange(after_rule_, line == "  ─");
    if ((follows_rule || counts_) && read_count(line)) return;
    end_run();
    if (after_rule_) {
      explained_.take(current_);
      in_failures_ = false;
    } else if (follows_rule ? announced_.total() > 0 : in_failures_ && follows_gap) {
      explained_.take(current_);
      current_.emplace(text);
      in_failures_ = true;
    } else if (line.starts_with("  ") && (in_failures_ || !read_progress(text)) && current_) {
      read_detail(line, text);
    }
  }

  Findings finish() override {
    end_run();
    findings().failures_if_it_ran.append(announced_);
    return std::move(findings());
  }

 private:
  bool read_progress(std::string_view text) {
    static const Pattern broken(
        R"(^(?:(?:Uncaught exception|Unhandled rejection) in|✘ Exiting due to process\.exit\(\) when running) (.+))");
    const auto found = text.starts_with('U') || text.starts_with("✘") ? broken.find(text) : std::nullopt;
    if (!found && !text.starts_with("✔ ") && !text.starts_with("✘ ")) return false;
    explained_.take(current_);
    if (found) current_.emplace(found[1], "", found[1]).is_error = true;
    if (text.starts_with("✔ ") && !contains(text, "[expected fail]")) ++passes_;
    if (text.starts_with("✘ [fail]: ")) announced_.add_test(Failure(text.substr(text.find(':') + 1)));
    if (text == "✘ Timed out while running tests") findings().stop("AVA's own timeout ended the run.");
    if (text == "✘ Couldn’t find any files to test") {
      findings().add_summary({{}, true});
      findings().no_tests_exit_code = 1;
    }
    return true;
  }

  void read_detail(std::string_view line, std::string_view text) {
    static const Pattern place(R"(^(\S+\.\w+):(\d+)$)");
    static const Pattern left_out(R"(^(?:\d+:(?: |$)|› ))");
    if (const auto found = place.find(text)) {
      current_->locate(found[1], found[2]);
    } else if (!left_out.find(text) && text != current_->message()) {
      current_->read_line(line);
    }
  }

  bool read_count(std::string_view line) {
    static const Pattern row(
        R"(^  (\d+) (?:(tests? passed)|((?:test|hook)s? failed)|(tests? (?:skipped|todo)|known failures?)|)"
        R"(uncaught exceptions?|unhandled rejections?|tests? remained pending.*)$)");
    const auto found = row.find(line);
    if (!found) return false;
    // After a failure, the counts leave the passes out.
    if (!counts_) counts_ = {.passed = found[3].empty() ? 0 : passes_};
    const auto count = parse_count(found[1]);
    if (!found[2].empty()) counts_->passed = count;
    if (!found[3].empty()) *counts_ += {.failed = count};
    if (!found[4].empty()) *counts_ += {.skipped = count};
    return true;
  }

  void end_run() {
    if (!counts_) return;
    findings().add_summary({*counts_, true});
    findings().failures.append(explained_);
    announced_ = explained_ = {};
    passes_ = 0;
    counts_.reset();
  }

  std::int64_t blank_lines_ = 0;
  bool after_rule_ = false;
  bool in_failures_ = false;
  std::int64_t passes_ = 0;
  std::optional<Counts> counts_;
  std::optional<JavaScriptError> current_;
  FailureLog announced_;
  FailureLog explained_;
};

}  // namespace

std::unique_ptr<Parser> make_ava_parser() { return std::make_unique<AvaParser>(); }

}  // namespace sandbox::test_report

#include <utility>

#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/traces.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

/// Each folder's tests have a line each, and then a summary. With `VERBOSE=1`, the logs of those that did not
/// pass come between.
class AutomakeParser final : public Parser {
 public:
  AutomakeParser() : Parser("automake") {}

  void read_line(std::string_view line) override {
    const bool is_rule = line.starts_with("======") && line.find_first_not_of('=') == std::string_view::npos;
    const bool follows_rule = std::exchange(after_rule_, is_rule);
    if (follows_rule && line.starts_with("Testsuite summary")) {
      explained_.take(current_);
      in_logs_ = false;
      counts_.emplace();
    } else if (counts_) {
      if (!is_rule) read_count(line);
    } else if (in_logs_) {
      read_log(line, is_rule);
    } else if (follows_rule && line.ends_with("test-suite.log")) {
      in_logs_ = announced_.total() > 0;
    } else if (line.ends_with(" check-TESTS")) {
      announced_ = {};
      findings().is_midway = true;
    } else if (const auto name = failed_test(line)) {
      announced_.add_test(Failure(*name));
    }
  }

  bool is_quoting() const override { return in_logs_; }

  Findings finish() override {
    if (findings().is_midway) findings().failures.append(announced_);
    // The serial harness starts alike, and has no such summary.
    findings().is_midway = findings().is_midway && announced_.total() > 0;
    return std::move(findings());
  }

 private:
  static std::optional<std::string_view> failed_test(std::string_view line) {
    for (const std::string_view status : {"FAIL: ", "ERROR: ", "XPASS: "}) {
      if (line.starts_with(status)) return line.substr(status.size());
    }
    return std::nullopt;
  }

  /// A log's heading is underlined, so each line waits for the next.
  void read_log(std::string_view line, bool is_rule) {
    static const Pattern trailer(R"(^[A-Z]+ .* \(exit status: \d+\)$)");
    const auto held = std::exchange(held_, is_rule ? "" : line);
    if (is_rule && line.size() == held.size()) {
      explained_.take(current_);
      if (const auto name = failed_test(held))
        current_.emplace(*name, held.starts_with("XPASS") ? "XPASS" : "");
    } else if (current_ && !trailer.find(held)) {
      current_->read_output(held);
    }
  }

  void read_count(std::string_view line) {
    static const Pattern row(R"(^# (?:TOTAL|(PASS)|(SKIP|XFAIL)|(FAIL|XPASS|ERROR)): +(\d+)$)");
    const auto found = row.find(line);
    if (!found) return counts_.reset();
    const auto count = parse_count(found[4]);
    if (!found[1].empty()) *counts_ += {.passed = count};
    if (!found[2].empty()) *counts_ += {.skipped = count};
    if (!found[3].empty()) *counts_ += {.failed = count};
    if (found[3] != "ERROR") return;
    findings().add_summary({*counts_, true});
    if (counts_->failed > 0) findings().failures.append(explained_.total() > 0 ? explained_ : announced_);
    findings().is_midway = false;
    explained_ = announced_ = {};
    counts_.reset();
  }

  bool after_rule_ = false;
  bool in_logs_ = false;
  std::string held_;
  std::optional<Counts> counts_;
  FailureLog announced_;
  FailureLog explained_;
  std::optional<ProgramOutput> current_;
};

}  // namespace

std::unique_ptr<Parser> make_automake_parser() { return std::make_unique<AutomakeParser>(); }

}  // namespace sandbox::test_report

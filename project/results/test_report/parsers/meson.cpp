#include <utility>

#include "core/base/text.hpp"
#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/traces.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

constexpr std::string_view kMesonRule = "――――――――";
// Of the "12/345" that starts a result.
constexpr std::size_t kMaxPositionBytes = 8;

/// Each test has a line with its result. With `--print-errorlogs`, what it printed follows between two rules.
class MesonParser final : public Parser {
 public:
  MesonParser() : Parser("meson") {}

  void read_line(std::string_view line) override {
    if (in_log_) return read_log(line);
    if (line.starts_with(kMesonRule)) in_log_ = findings().is_midway && contains(line, " ✀ ");
    if (line == "Summary of Failures:") in_recap_ = findings().is_midway;
    if (line.starts_with("Ok: ")) counts_.emplace();
    if (line.starts_with("Full log written to ")) return end_run();
    if (counts_ && read_count(line)) return;
    if (line == "No tests defined.") findings().add_summary({{}, true});
    if (!in_recap_ && contains(line.substr(0, kMaxPositionBytes), "/")) read_result(line);
  }

  bool is_quoting() const override { return in_log_; }

  Findings finish() override {
    findings().failures.take(current_);
    return std::move(findings());
  }

 private:
  void read_result(std::string_view line) {
    static const Pattern result(
        R"(^ *\d+/(\d+) (.+?) +(?:OK|SKIP|IGNORED|EXPECTEDFAIL|INTERRUPT|(FAIL|ERROR|TIMEOUT|UNEXPECTEDPASS)))"
        R"( +[\d.]+s(?: +(.*))?$)");
    const auto found = result.find(line);
    if (!found) return;
    findings().failures.take(current_);
    findings().is_midway = findings().is_framed = true;
    planned_ = parse_count(found[1]);
    if (found[3].empty()) return;
    const auto status = found[3] == "FAIL" ? found[4] : found[3];
    current_.emplace(found[2], status.starts_with("exit status") ? "" : status);
  }

  void read_log(std::string_view line) {
    in_log_ = !line.starts_with(kMesonRule);
    if (in_log_ && current_ && line != "stdout:" && line != "stderr:") current_->read_output(line);
  }

  bool read_count(std::string_view line) {
    static const Pattern row(
        R"(^(?:(Ok)|(Fail|Unexpected Pass|Timeout)|Expected Fail|Skipped|Ignored): +(\d+)$)");
    const auto found = row.find(trim(line));
    if (!found) {
      if (!line.empty()) counts_.reset();
      return false;
    }
    const auto count = parse_count(found[3]);
    *counts_ += !found[1].empty()   ? Counts{.passed = count}
                : !found[2].empty() ? Counts{.failed = count}
                                    : Counts{.skipped = count};
    return true;
  }

  void end_run() {
    if (!counts_) return;
    findings().failures.take(current_);
    findings().add_summary({*counts_, true});
    if (counts_->total() < std::exchange(planned_, 0)) findings().stop("Meson stopped before its last test.");
    findings().is_midway = in_recap_ = false;
    counts_.reset();
  }

  bool in_log_ = false;
  /// The failures are listed a second time.
  bool in_recap_ = false;
  std::int64_t planned_ = 0;
  std::optional<Counts> counts_;
  std::optional<ProgramOutput> current_;
};

}  // namespace

std::unique_ptr<Parser> make_meson_parser() { return std::make_unique<MesonParser>(); }

}  // namespace sandbox::test_report

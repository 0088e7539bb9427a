#include <algorithm>
#include <utility>

#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

/// What a test prints stands between its start and its result, where no summary is.
class GoogleTestParser final : public Parser {
 public:
  GoogleTestParser() : Parser("googletest") {}

  void read_line(std::string_view line) override {
    if (const auto total = std::exchange(total_, {})) return read_passes(line, *total);
    if (line.starts_with("[==========] ")) return read_banner(line);
    if (line.ends_with(" ms)") && read_result(line)) return;
    if (line.starts_with("[ RUN      ] ") && running_.empty() && findings().announced_runs > 0) {
      close_set_up_failure();
      running_ = line.substr(line.find(']') + 2);
    } else if (line.ends_with(": Failure") || line.ends_with(": Skipped")) {
      read_complaint(line);
    } else if (line.starts_with("  YOU HAVE ") && running_.empty() && findings().counts) {
      findings().add_counts({.skipped = count_before("DISABLED", line)});
    } else if (current_ && in_message_) {
      in_message_ = !line.empty() && !line.starts_with("[----------]");
      if (in_message_) current_->add_to_message(line);
    }
  }

  Findings finish() override {
    if (findings().is_framed) findings().failures.append(failed_);
    return std::move(findings());
  }

 private:
  void read_banner(std::string_view line) {
    static const Pattern start(R"(^\S+ Running \d+ tests? from )");
    static const Pattern end(R"(^\S+ (\d+) tests? from \d+ test \w+ ran\.)");
    if (start.find(line)) {
      ++findings().announced_runs;
      findings().is_framed = true;
      running_.clear();
      current_.reset();
    } else if (const auto found = running_.empty() ? end.find(line) : std::nullopt) {
      close_set_up_failure();
      total_ = parse_count(found[1]);
    }
  }

  /// A test's last line may lack its end. With `--gtest_brief`, no test has a start.
  bool read_result(std::string_view line) {
    static const Pattern result(R"(\[ +(OK|FAILED|SKIPPED) +\] ([^\s,]+).* \(\d+ ms\)$)");
    const auto found = result.find(line);
    if (!found || (running_.empty() ? found[0] != line : found[2] != running_)) return false;
    if (found[1] == "FAILED") {
      if (!current_) current_.emplace();
      current_->rename(found[2]);
      failed_.take(current_);
    }
    current_.reset();
    running_.clear();
    return true;
  }

  /// The first of a test's failures is its cause.
  void read_complaint(std::string_view line) {
    static const Pattern place(R"((\S+):(\d+): Failure$)");
    in_message_ = !current_ && line.ends_with("Failure");
    if (!in_message_) return;
    current_.emplace("set-up or tear-down");
    if (const auto found = place.find(line)) current_->locate(found[1], found[2]);
  }

  void close_set_up_failure() {
    if (current_) failed_.add_error(*current_);
    current_.reset();
  }

  void read_passes(std::string_view line, std::int64_t total) {
    if (!line.starts_with("[  PASSED  ] ")) return;
    const auto passed = count_before("test", line);
    const auto skipped = std::max<std::int64_t>(total - passed - failed_.tests(), 0);
    findings().add_summary({{.passed = passed, .failed = failed_.tests(), .skipped = skipped}, true});
    findings().failures.append(std::exchange(failed_, {}));
  }

  std::string running_;
  /// Only on the line after the one that gave it.
  std::optional<std::int64_t> total_;
  bool in_message_ = false;
  std::optional<Failure> current_;
  FailureLog failed_;
};

}  // namespace

std::unique_ptr<Parser> make_googletest_parser() { return std::make_unique<GoogleTestParser>(); }

}  // namespace sandbox::test_report

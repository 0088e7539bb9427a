#include <algorithm>
#include <utility>

#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/traces.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

/// `bun test` names itself on one stream, and reports on the other. An error stands before its test's result.
class BunParser final : public Parser {
 public:
  BunParser() : Parser("bun") {}

  void read_line(std::string_view line) override {
    static const Pattern recap(R"(^\d+ tests? failed:$)");
    if (line.starts_with(' ') && read_count(line)) return;
    const auto counts = std::exchange(counts_, {});
    if (line.starts_with("Ran ") && counts) return read_summary(line, *counts);
    if (line.starts_with("  ^ ") && failed_test_) failed_test_->add_to_message(line.substr(4));
    failed_.take(failed_test_);
    if (line.starts_with("bun test v")) {
      ++findings().announced_runs;
      findings().is_framed = true;
    } else if (line.starts_with("Tests need \".test\", ") ||
               contains(line, "\" matched 0 tests. Searched ")) {
      findings().add_summary({{}, true});
      findings().no_tests_exit_code = 1;
    } else if (line.starts_with("Bailed out after ")) {
      findings().stop("Bun stopped before its last test.");
    } else if (line.ends_with(" failed:") && recap.find(line)) {
      in_recap_ = true;
    } else if (!in_recap_) {
      read_progress(line);
    }
  }

  Findings finish() override {
    failed_.take(failed_test_);
    (findings().stopped_early ? findings().failures : findings().failures_if_it_ran).append(failed_);
    return std::move(findings());
  }

 private:
  void read_progress(std::string_view line) {
    static const Pattern file(R"(^(\S+\.[cm]?[jt]sx?):$)");
    static const Pattern thrown(R"(^(?:error|\w*Error): )");
    static const Pattern failed(R"(^\(fail\) (.*?)(?: \[[\d.]+m?s\])?$)");
    if (const auto heading = line.ends_with(':') ? file.find(line) : std::nullopt) {
      file_ = heading[1];
    } else if (contains(line, "rror: ") && thrown.find(line)) {
      error_.emplace(file_, line.substr(line.starts_with("error: ") ? 7 : 0), file_);
    } else if (const auto found = line.starts_with("(fail) ") ? failed.find(line) : std::nullopt) {
      failed_test_ = std::exchange(error_, {}).value_or(JavaScriptError("", "", file_));
      failed_test_->rename(found[1]);
    } else if (line.starts_with("(pass) ") || line == "# Unhandled error between tests") {
      error_.reset();
      is_between_tests_ = line.starts_with('#');
    } else if (error_ && is_between_tests_ && line.starts_with("--------")) {
      failed_.add_error(*std::exchange(error_, {}));
      is_between_tests_ = false;
    } else if (error_) {
      error_->read_line(line);
    }
  }

  bool read_count(std::string_view line) {
    static const Pattern row(R"(^ +(\d+) (pass$|fail$|skip$|todo$|errors?$|filtered|expect\(\)|snapshots))");
    const auto found = counts_ || line.ends_with(" pass") ? row.find(line) : std::nullopt;
    if (!found) return false;
    const auto count = parse_count(found[1]);
    if (found[2] == "pass") counts_ = {.passed = count};
    if (!counts_) return false;
    if (found[2] == "fail") counts_->failed = count;
    if (found[2] == "skip" || found[2] == "todo") *counts_ += {.skipped = count};
    return true;
  }

  void read_summary(std::string_view line, const Counts& counts) {
    if (!contains(line, " across ")) return;
    failed_.take(failed_test_);
    findings().add_summary({counts, true});
    findings().failed_to_load +=
        std::clamp<std::int64_t>(counts.failed - failed_.tests(), 0, failed_.errors());
    findings().failures.append(std::exchange(failed_, {}));
    in_recap_ = false;
  }

  std::string file_;
  /// Of the lines just before this one.
  std::optional<Counts> counts_;
  std::optional<JavaScriptError> error_;
  /// The next line may say that it timed out.
  std::optional<JavaScriptError> failed_test_;
  FailureLog failed_;
  bool is_between_tests_ = false;
  /// A long run lists its failures a second time.
  bool in_recap_ = false;
};

}  // namespace

std::unique_ptr<Parser> make_bun_parser() { return std::make_unique<BunParser>(); }

}  // namespace sandbox::test_report

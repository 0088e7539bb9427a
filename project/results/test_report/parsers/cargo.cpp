#include <algorithm>
#include <vector>

#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

constexpr std::size_t kMaxUnfinishedBinaries = 100;

/// Each test binary prints its results, then under `failures:` their output, then again their names.
class CargoParser final : public Parser {
 public:
  CargoParser() : Parser("cargo") {}

  void read_line(std::string_view line) override {
    if (line.starts_with("test result: ") && read_summary(line)) return;
    if (line.starts_with("running ") && !in_failures_) read_start(line);
    if (line.starts_with("error: ")) read_cargo_error(line);
    if (line == "failures:") {
      close_failure();
      in_failures_ = true;
    } else if (in_failures_ && line.starts_with("---- ") && line.ends_with(" stdout ----")) {
      read_heading(line);
    } else if (current_) {
      read_output(line);
    } else if (in_failures_ && line.starts_with("    ")) {
      listed_.add_test(Failure(line));
    } else if (line.starts_with("test ") && line.ends_with(" ... FAILED")) {
      static const Pattern result(R"(^test (.+?)(?: - should panic)? \.\.\. FAILED$)");
      if (const auto found = result.find(line)) announced_.add_test(Failure((*found)[1]));
    } else {
      read_compiler_error(line);
    }
  }

  Findings finish() override {
    end_binary(false);
    // What followed a binary that died was no output of its tests.
    for (const auto& binary : unfinished_) findings().add(binary.nested);
    findings().is_midway = !unfinished_.empty();
    if (has_stopped_)
      findings().stop("Cargo stopped at the first test target that failed. Add --no-fail-fast.");
    return std::move(findings());
  }

 private:
  struct Binary {
    std::int64_t announced;
    /// What other binaries have reported since its start.
    Findings nested{.framework = "cargo"};
  };

  void read_start(std::string_view line) {
    static const Pattern start(R"(^running (\d+) tests?$)");
    const auto found = start.find(line);
    if (!found || unfinished_.size() == kMaxUnfinishedBinaries) return;
    unfinished_.push_back({parse_count((*found)[1])});
    findings().is_framed = true;
  }

  void read_cargo_error(std::string_view line) {
    static const Pattern went_on(R"(^error: \d+ targets? failed)");
    if (line.starts_with("error: test failed, to rerun")) has_stopped_ = true;
    if (went_on.find(line)) has_stopped_ = false;
  }

  /// A summary belongs to the latest binary that announced as many tests. With none, a test printed it.
  bool read_summary(std::string_view line) {
    static const Pattern summary(R"(^test result: \w+\. \d+ passed; \d+ failed)");
    if (!summary.find(line)) return false;
    const Counts counts{.passed = count_before("passed", line),
                        .failed = count_before("failed", line),
                        .skipped = count_before("ignored", line)};
    const auto own = std::ranges::find(unfinished_.rbegin(), unfinished_.rend(),
                                       counts.total() + count_before("measured", line), &Binary::announced);
    // Captured output stands before the list of names.
    if ((own == unfinished_.rend() && findings().is_framed) || (current_ && findings().is_framed))
      return false;
    if (own != unfinished_.rend()) unfinished_.erase(std::prev(own.base()), unfinished_.end());
    (unfinished_.empty() ? findings() : unfinished_.back().nested).add_counts(counts);
    if (counts.failed == 0) announced_ = {};
    end_binary(true);
    return true;
  }

  void read_heading(std::string_view line) {
    static const Pattern heading(R"(^---- ((\S+) - .*\(line (\d+)\)|.+) stdout ----$)");
    const auto found = heading.find(line);
    if (!found) return;
    close_failure();
    current_.emplace((*found)[1]);
    // A doctest panics in generated code, so its name holds the better place.
    is_doctest_ = !(*found)[2].empty();
    if (is_doctest_) current_->locate((*found)[2], (*found)[3]);
    in_message_ = false;
  }

  void read_output(std::string_view line) {
    // Before Rust 1.73 the message stood in quotes ahead of the place.
    static const Pattern panic(R"(^thread '.*?' (?:\(\d+\) )?panicked at (?:'(.*)', )?(.+):(\d+):\d+:?$)");
    if (const auto found = line.starts_with("thread '") ? panic.find(line) : std::nullopt) {
      current_->replace_message((*found)[1]);
      if (!is_doctest_) current_->locate((*found)[2], (*found)[3]);
      in_message_ = true;
    } else if (line.empty() || line.starts_with("note: run with") || line == "stack backtrace:") {
      in_message_ = false;
    } else if (in_message_) {
      current_->add_to_message(line);
    } else if (line.starts_with("Error: ") || line.starts_with("error[") ||
               line.starts_with("note: test did not panic")) {
      current_->replace_message(line);
    }
  }

  void read_compiler_error(std::string_view line) {
    static const Pattern place(R"(^ *--> (.+\.rs):(\d+):\d+$)");
    if (const auto found = compiler_error_.empty() ? std::nullopt : place.find(line)) {
      Failure failure("build");
      failure.add_to_message(compiler_error_);
      failure.locate((*found)[1], (*found)[2]);
      findings().failures.add_error(failure);
    }
    compiler_error_ = line.starts_with("error") ? line : "";
  }

  void close_failure() {
    if (current_) explained_.add_test(*current_);
    current_.reset();
  }

  /// `--nocapture` leaves nothing explained, and a crash nothing listed.
  void end_binary(bool has_summary) {
    close_failure();
    findings().failures.append(explained_.total() > 0               ? explained_
                               : listed_.total() > 0 && has_summary ? listed_
                                                                    : announced_);
    explained_ = listed_ = announced_ = {};
    in_failures_ = false;
  }

  std::vector<Binary> unfinished_;
  bool has_stopped_ = false;
  FailureLog announced_;
  FailureLog explained_;
  FailureLog listed_;
  bool in_failures_ = false;
  std::optional<Failure> current_;
  bool is_doctest_ = false;
  bool in_message_ = false;
  std::string compiler_error_;
};

}  // namespace

std::unique_ptr<Parser> make_cargo_parser() { return std::make_unique<CargoParser>(); }

}  // namespace sandbox::test_report

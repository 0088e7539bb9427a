#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {
namespace {

/// For a run that lost its hook. The failures come first, then the duration, then the counts.
class RSpecParser final : public Parser {
 public:
  RSpecParser() : Parser("rspec") {}

  void read_line(std::string_view line) override {
    if (std::exchange(after_duration_, false)) return read_summary(line);
    if (line.starts_with("Finished in ")) {
      after_duration_ = contains(line, " (files took ");
    } else if (line == "Failures:") {
      in_failures_ = true;
    } else if (line.starts_with("An error occurred ")) {
      failed_.take(current_);
      current_.emplace(line.substr(0, line.find(" - Did you mean"))).is_error = true;
      in_message_ = false;
    } else if (!read_heading(line) && current_) {
      read_detail(trim(line));
    }
  }

  Findings finish() override { return std::move(findings()); }

 private:
  bool read_heading(std::string_view line) {
    static const Pattern heading(R"(^  \d+\) (.*))");
    const auto found = in_failures_ ? heading.find(line) : std::nullopt;
    if (!found) return false;
    failed_.take(current_);
    current_.emplace(found[1]);
    in_message_ = true;
    return true;
  }

  void read_detail(std::string_view text) {
    if (text.starts_with("# ")) {
      if (!current_->has_line()) locate_from(text, *current_);
      in_message_ = false;
    } else if (text.starts_with("Failure/Error:")) {
      in_message_ = true;
    } else if (in_message_) {
      current_->add_to_message(text);
    }
  }

  void read_summary(std::string_view line) {
    static const Pattern summary(R"(^(\d+) examples?, (\d+) failures?(?:, |$))");
    const auto found = summary.find(line);
    if (!found) return;
    const auto failed = parse_count(found[2]);
    const auto skipped = count_before("pending", line);
    const auto errors = count_before("error", line);
    const auto passed = std::max<std::int64_t>(parse_count(found[1]) - failed - skipped, 0);
    findings().add_summary({{.passed = passed, .failed = failed + errors, .skipped = skipped}, true});
    findings().failed_to_load += errors;
    failed_.take(current_);
    if (failed + errors > 0) findings().failures.append(failed_);
    failed_ = {};
    in_failures_ = false;
  }

  bool after_duration_ = false;
  bool in_failures_ = false;
  bool in_message_ = false;
  std::optional<Failure> current_;
  FailureLog failed_;
};

}  // namespace

std::unique_ptr<Parser> make_rspec_parser() { return std::make_unique<RSpecParser>(); }

}  // namespace sandbox::test_report

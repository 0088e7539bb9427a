#include <algorithm>
#include <utility>

#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {
namespace {

/// For a run that lost its hook. The duration comes first, then the failures, then the counts.
class MinitestParser final : public Parser {
 public:
  MinitestParser() : Parser("minitest") {}

  void read_line(std::string_view line) override {
    static const Pattern duration(R"(^Finished in [\d.]+s(?:, .* assertions/s\.)?$)");
    static const Pattern heading(R"(^(?: *\d+\) )?(Failure|Error|Skipped):$)");
    if (line.starts_with("Finished in ") && duration.find(line)) in_results_ = true;
    if (!in_results_ || read_summary(line)) return;
    if (std::exchange(after_heading_, false)) return read_name(line);
    if (const auto found = heading.find(line)) {
      failed_.take(current_);
      after_heading_ = found[1] != "Skipped";
    } else if (current_ && line.starts_with("    ") && contains(line, ":in ")) {
      if (!current_->has_line()) locate_from(line, *current_);
    } else if (current_) {
      current_->add_to_message(line);
    }
  }

  Findings finish() override { return std::move(findings()); }

 private:
  void read_name(std::string_view line) {
    static const Pattern name(R"(^(.*?)(?: \[(.+):(\d+)\])?:?$)");
    if (const auto found = name.find(line)) current_.emplace(found[1], "", found[2], found[3]);
  }

  bool read_summary(std::string_view line) {
    static const Pattern summary(
        R"(^(\d+) (?:runs|tests), \d+ assertions, (\d+) failures, (\d+) errors, (\d+) skips)");
    const auto found = summary.find(line);
    if (!found) return false;
    const auto failed = parse_count(found[2]) + parse_count(found[3]);
    const auto skipped = parse_count(found[4]);
    const auto passed = std::max<std::int64_t>(parse_count(found[1]) - failed - skipped, 0);
    findings().add_summary({{.passed = passed, .failed = failed, .skipped = skipped}, true});
    failed_.take(current_);
    findings().failures.append(std::exchange(failed_, {}));
    in_results_ = false;
    return true;
  }

  bool in_results_ = false;
  bool after_heading_ = false;
  std::optional<Failure> current_;
  FailureLog failed_;
};

}  // namespace

std::unique_ptr<Parser> make_minitest_parser() { return std::make_unique<MinitestParser>(); }

}  // namespace sandbox::test_report

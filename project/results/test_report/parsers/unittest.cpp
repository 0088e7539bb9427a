#include <algorithm>
#include <utility>

#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/traces.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

bool is_rule(std::string_view line, char mark) {
  return line.size() == 70 && line.find_first_not_of(mark) == std::string_view::npos;
}

/// The number after `key` in a text such as "(failures=2, expected failures=1)", or 0.
std::int64_t count_of(std::string_view key, std::string_view text) {
  for (const std::string_view before : {"(", ", "}) {
    const auto marker = std::string(before).append(key) + "=";
    const auto at = text.find(marker);
    if (at == std::string_view::npos) continue;
    const auto rest = text.substr(at + marker.size());
    return parse_count(rest.substr(0, rest.find_first_not_of("0123456789")));
  }
  return 0;
}

/// Each failure stands under a rule of `=`. Then come the number of tests, and a verdict with the rest.
class UnittestParser final : public Parser {
 public:
  UnittestParser() : Parser("unittest") {}

  void read_line(std::string_view line) override {
    if (std::exchange(after_rule_, is_rule(line, '=')) && read_heading(line)) return;
    if (line.starts_with("UNEXPECTED SUCCESS: ") && current_ && read_heading(line)) return;
    if (line.starts_with("Ran ") && read_total(line)) return;
    if (ran_ && !line.empty()) return read_verdict(line);
    if (current_ && !after_rule_ && !is_rule(line, '-')) current_->read_line(line);
  }

  Findings finish() override {
    close_failure();
    return std::move(findings());
  }

 private:
  bool read_heading(std::string_view line) {
    static const Pattern heading(R"(^(FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \((\S*)\)( .*)?$)");
    static const Pattern fixture(R"(^(?:setUp|tearDown)(?:Class|Module)$)");
    const auto found = heading.find(line);
    if (!found) return false;
    close_failure();
    const std::string method(found[2]);
    const bool did_not_load = found[3].starts_with("unittest.loader._FailedTest");
    const bool is_fixture = fixture.find(method).has_value();
    // Before Python 3.11 the brackets held only the class.
    std::string name(did_not_load ? method : found[3]);
    if (!did_not_load && !name.ends_with("." + method)) name += "." + method;
    if (is_fixture) ++broken_fixtures_;
    if (!is_fixture && name == last_name_) ++repeats_;
    last_name_ = name;
    current_.emplace(name.append(found[4])).is_error = did_not_load || is_fixture;
    if (current_->is_error) ++findings().failed_to_load;
    if (found[1] == "UNEXPECTED SUCCESS") current_->add_to_message("passed, though expected to fail");
    return true;
  }

  bool read_total(std::string_view line) {
    static const Pattern total(R"(^Ran (\d+) tests? in [\d.]+s$)");
    const auto found = total.find(line);
    if (!found) return false;
    close_failure();
    ran_ = parse_count(found[1]);
    return true;
  }

  void read_verdict(std::string_view line) {
    static const Pattern verdict(R"(^(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$)");
    if (!verdict.find(line)) return;
    const auto problems =
        count_of("failures", line) + count_of("errors", line) + count_of("unexpected successes", line);
    const auto failed = std::max(problems - repeats_, std::min<std::int64_t>(problems, 1));
    const auto skipped = count_of("skipped", line) + count_of("expected failures", line);
    const auto passed = std::max<std::int64_t>(*ran_ + broken_fixtures_ - failed - skipped, 0);
    findings().add_summary({{.passed = passed, .failed = failed, .skipped = skipped}, true});
    if (line.starts_with("NO TESTS RAN")) findings().no_tests_exit_code = 5;
    ran_.reset();
    last_name_.clear();
    repeats_ = broken_fixtures_ = 0;
  }

  void close_failure() { findings().failures.take(current_); }

  bool after_rule_ = false;
  std::optional<PythonTraceback> current_;
  std::string last_name_;
  std::optional<std::int64_t> ran_;
  /// The verdict counts these, though the number of tests does not: further subtests of a test that has
  /// failed, and a class's or a module's set-up.
  std::int64_t repeats_ = 0;
  std::int64_t broken_fixtures_ = 0;
};

}  // namespace

std::unique_ptr<Parser> make_unittest_parser() { return std::make_unique<UnittestParser>(); }

}  // namespace sandbox::test_report

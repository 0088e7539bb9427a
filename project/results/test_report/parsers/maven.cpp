#include <algorithm>

#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/traces.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

/// Surefire and Failsafe print each class's counts and failures, and then the module's counts.
class MavenParser final : public Parser {
 public:
  MavenParser() : Parser("maven") {}

  void read_line(std::string_view line) override {
    static const Pattern logged(R"(^\[(?:INFO|WARNING|WARN|ERROR)\] ?(.*))");
    const auto found = line.starts_with('[') ? logged.find(line) : std::nullopt;
    const auto text = found ? found[1] : line;
    if (text == " T E S T S") findings().is_framed = true;
    if (found && text.starts_with("Running ") && findings().is_framed)
      findings().is_midway = marks_counts_ = true;
    if (found && text.ends_with(". SKIPPED"))
      findings().stop("Maven skipped the modules after one that failed.");
    if (text.starts_with("Tests run: ")) return read_counts(text, found.has_value());
    if (in_failed_class_ && text.ends_with('!') && read_heading(text)) return;
    if (found) failed_.take(current_);
    if (current_) current_->read_line(line);
    if (found && (text == "No tests to run." || text == "Tests are skipped.")) {
      findings().add_counts({});
      findings().is_framed = true;
    }
  }

  Findings finish() override {
    failed_.take(current_);
    findings().failures.append(failed_);
    return std::move(findings());
  }

 private:
  void read_counts(std::string_view text, bool is_logged) {
    static const Pattern of_class(R"( in (\S+)$)");
    static const Pattern of_module(
        R"(^Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$)");
    // A Maven that marks its own lines with their level does so for this one too.
    if (marks_counts_ && !is_logged) return;
    failed_.take(current_);
    in_failed_class_ = contains(text, "<<< ");
    if (const auto found = of_class.find(text)) class_ = found[1];
    const auto found = of_module.find(text);
    if (!found) return;
    const auto failed = parse_count(found[2]) + parse_count(found[3]);
    const auto skipped = parse_count(found[4]);
    const auto passed = std::max<std::int64_t>(parse_count(found[1]) - failed - skipped, 0);
    findings().add_counts({.passed = passed, .failed = failed, .skipped = skipped});
    findings().is_midway = false;
    findings().is_framed = findings().is_framed || is_logged;
    // A test that is run again can fail and then pass.
    if (failed > 0) findings().failures.append(failed_);
    failed_ = {};
  }

  bool read_heading(std::string_view text) {
    static const Pattern heading(
        R"(^(.+?)(?:\((\w+(?:\.[\w$]+)+)\))?(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!$)");
    const auto found = heading.find(text);
    if (!found) return false;
    failed_.take(current_);
    // By version and provider the class comes before the method, after it, or not at all.
    const auto owner = found[2].empty() ? class_ : std::string(found[2]);
    const std::string name(found[1]);
    current_.emplace(name.starts_with(owner) ? name : owner + "." + name);
    return true;
  }

  std::string class_;
  bool in_failed_class_ = false;
  bool marks_counts_ = false;
  std::optional<JavaTrace> current_;
  FailureLog failed_;
};

}  // namespace

std::unique_ptr<Parser> make_maven_parser() { return std::make_unique<MavenParser>(); }

}  // namespace sandbox::test_report

#include <algorithm>

#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/traces.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

/// Gradle counts only a task that failed, and by default names an exception without its message.
class GradleParser final : public Parser {
 public:
  GradleParser() : Parser("gradle") { findings().defers_to_reports = true; }

  void read_line(std::string_view line) override {
    if (current_ && (line.empty() || line.starts_with("    "))) return read_detail(line);
    close_failure();
    if (line.starts_with("> Task :") || line.starts_with(':')) return read_task(line);
    if (line.ends_with(" FAILED")) return read_heading(line);
    if (contains(line, " completed, ")) read_summary(line);
    if (line.starts_with("BUILD SUCCESSFUL") || contains(line, " actionable task")) {
      end_task();
    }
  }

  Findings finish() override {
    close_failure();
    return std::move(findings());
  }

 private:
  void read_task(std::string_view line) {
    static const Pattern test_task(
        R"(^(?:> Task )?((?::[\w.-]+)*:(?:test|(?:test\w*|unit|integration|functional|jvm)Test))(?: ([A-Z-]+))?$)");
    const auto found = test_task.find(line);
    if (!found) return;
    in_build_ = findings().is_framed = true;
    // A task's line is printed again when it has more to say.
    if (found[1] != task_) end_task();
    task_ = found[1];
    task_status_ = found[2];
  }

  /// Up to date or from the cache, a task has passed with these very inputs.
  void end_task() {
    if (task_.empty()) return;
    if (task_status_ == "NO-SOURCE" || task_status_ == "SKIPPED") {
      findings().add_counts({});
    } else if (task_status_ != "FAILED") {
      findings().add_counts({.passed = 1});
      findings().passes_uncounted = true;
    }
    task_.clear();
  }

  void read_heading(std::string_view line) {
    static const Pattern any_name(R"(^(\S.* > .+) FAILED$)");
    static const Pattern java_name(R"(^([\w.$]+ > .+) FAILED$)");
    if (const auto found = (in_build_ ? any_name : java_name).find(line)) current_.emplace(found[1]);
  }

  void read_detail(std::string_view line) {
    static const Pattern short_form(R"(^    (\S+) at (\S+):(\d+)$)");
    const auto found = current_->message().empty() ? short_form.find(line) : std::nullopt;
    if (found) current_->locate(found[2], found[3]);
    current_->read_line(found ? found[1] : line);
  }

  void read_summary(std::string_view line) {
    static const Pattern summary(R"(^(\d+) tests? completed, (\d+) failed(?:, (\d+) skipped)?$)");
    const auto found = summary.find(line);
    if (!found) return;
    const auto failed = parse_count(found[2]);
    const auto skipped = parse_count(found[3]);
    const auto passed = std::max<std::int64_t>(parse_count(found[1]) - failed - skipped, 0);
    findings().add_counts({.passed = passed, .failed = failed, .skipped = skipped});
  }

  void close_failure() { findings().failures.take(current_); }

  bool in_build_ = false;
  std::string task_;
  std::string task_status_;
  std::optional<JavaTrace> current_;
};

}  // namespace

std::unique_ptr<Parser> make_gradle_parser() { return std::make_unique<GradleParser>(); }

}  // namespace sandbox::test_report

#include <utility>

#include "core/base/text.hpp"
#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/traces.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

constexpr std::string_view kBullet = "  ● ";

class JestParser final : public Parser {
 public:
  JestParser() : Parser("jest") {}

  void read_line(std::string_view line) override {
    if (line.starts_with(kBullet)) return read_heading(line.substr(kBullet.size()));
    if (current_ && (line.empty() || line.starts_with("    "))) return read_detail(line);
    close_failure();
    const auto text = trim(line);
    if (text.starts_with("FAIL ") || text.starts_with("PASS ")) read_file_result(text);
    if (std::exchange(after_summary_, false) && line.starts_with("Snapshots:")) {
      findings().summaries.back().is_framed = findings().is_framed = true;
    }
    const bool follows_suites = std::exchange(after_suites_, line.starts_with("Test Suites:"));
    if (after_suites_ && contains(line, " of ") && count_before("failed", line) > 0 &&
        count_before("skipped", line) == 0) {
      findings().is_framed = true;
      findings().stop("Jest stopped before its last test file.");
    }
    if (text.starts_with("Tests:")) read_summary(text, follows_suites);
    if (text == "Summary of all failing tests") in_recap_ = true;
    if (text.starts_with("No tests found, exiting with code")) {
      findings().add_summary({{}, true});
      findings().no_tests_exit_code = 1;
    }
  }

  Findings finish() override {
    close_failure();
    return std::move(findings());
  }

 private:
  void read_file_result(std::string_view text) {
    // A project's name may precede the path, and a duration follow it.
    static const Pattern failed_file(R"(^FAIL +(?:[^/(]+ )?([^( ].*?)(?: \([^)]*\))?$)");
    const auto found = failed_file.find(text);
    failed_file_ = found ? found[1] : "";
    last_heading_.clear();
  }

  void read_heading(std::string_view heading) {
    close_failure();
    // A test with several errors has its heading repeated for each.
    if (in_recap_ || failed_file_.empty() || heading == "Console" || heading == last_heading_) return;
    last_heading_ = heading;
    findings().is_framed = true;
    const bool did_not_load = heading == "Test suite failed to run";
    current_.emplace(did_not_load ? failed_file_ : heading, "", failed_file_).is_error = did_not_load;
  }

  void read_detail(std::string_view line) {
    static const Pattern source_excerpt(R"(^ +(?:> +)?\d+ \|)");
    if (contains(line, " |") && source_excerpt.find(line)) current_->end_message();
    current_->read_line(line);
  }

  void read_summary(std::string_view text, bool follows_suites) {
    static const Pattern summary(R"(^Tests: +(?:\d+ \w+, )*\d+ total$)");
    if (!summary.find(text)) return;
    findings().add_summary({{.passed = count_before("passed", text),
                             .failed = count_before("failed", text),
                             .skipped = count_before("skipped", text) + count_before("todo", text)}});
    after_summary_ = follows_suites;
    in_recap_ = false;
    failed_file_.clear();
  }

  void close_failure() { findings().failures.take(current_); }

  std::string failed_file_;
  std::string last_heading_;
  std::optional<JavaScriptError> current_;
  bool after_suites_ = false;
  bool after_summary_ = false;
  /// A run of many files prints every failure a second time.
  bool in_recap_ = false;
};

}  // namespace

std::unique_ptr<Parser> make_jest_parser() { return std::make_unique<JestParser>(); }

}  // namespace sandbox::test_report

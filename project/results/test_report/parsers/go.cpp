#include <map>
#include <set>
#include <utility>

#include "core/base/text.hpp"
#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/go_stops.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {
namespace {

/// A test's log follows its `--- FAIL` line, or with `-v` precedes it.
class GoParser final : public Parser {
 public:
  GoParser() : Parser("go") {}

  void read_line(std::string_view line) override {
    const auto text = trim(line);
    if (text.starts_with("--- ") && read_result(text)) return;
    if (line.starts_with("=== ")) return read_running(line);
    if (line.starts_with("ok  \t") || line.starts_with("FAIL\t") || line.starts_with("?   \t")) {
      return read_package_result(line);
    }
    if (line.starts_with("panic: ")) return read_panic(line);
    if (panicked_ != nullptr) return read_frame(line);
    if (line == "testing: warning: no tests to run") package_is_empty_ = true;
    if (line.starts_with("    ")) return read_log(text);
    in_log_entry_ = false;
    read_compiler_error(line);
  }

  Findings finish() override {
    close_failure();
    findings().is_midway = verbose_ && !started_.empty();
    findings().failures.append(of_package_);
    return std::move(findings());
  }

 private:
  void read_running(std::string_view line) {
    static const Pattern running(R"(^=== (?:RUN|CONT|NAME) +(\S+)$)");
    const auto found = running.find(line);
    if (!found) return;
    close_failure();
    running_ = Failure((*found)[1]).name();
    verbose_ = findings().is_framed = true;
    knows_all_started_ = started_.size() < capacity() && (knows_all_started_ || started_.empty());
    if (started_.size() < capacity() && line.starts_with("=== RUN")) started_.insert(running_);
  }

  bool read_result(std::string_view text) {
    static const Pattern result(R"(^--- (PASS|FAIL|SKIP): (\S+)(?: \([\d.]+s\))?$)");
    const auto found = result.find(text);
    if (!found) return false;
    const auto verdict = (*found)[1];
    const Failure named((*found)[2]);
    // The result of a test that never started is a line that another test printed.
    if (started_.erase(named.name()) == 0 && knows_all_started_) return false;
    auto log = logs_.extract(named.name());
    running_.clear();
    in_log_entry_ = false;
    if (verdict != "FAIL") {
      findings().add_counts(verdict == "PASS" ? Counts{.passed = 1} : Counts{.skipped = 1});
      verbose_ = true;
      return true;
    }
    findings().add_counts({.failed = 1});
    // A parent is printed first, and fails because its subtest did.
    if (failed_ && (*found)[2].starts_with(failed_->name() + "/")) failed_.reset();
    close_failure();
    failed_ = log ? log.mapped() : named;
    return true;
  }

  Failure* logging_test() {
    if (running_.empty()) return failed_ ? &*failed_ : nullptr;
    if (logs_.size() >= capacity() && !logs_.contains(running_)) return nullptr;
    return &logs_.try_emplace(running_, running_).first->second;
  }

  /// Errors look like any other entry, and the last is the likeliest to be one.
  void read_log(std::string_view text) {
    static const Pattern entry(R"(^(\S+\.go):(\d+): ?(.*))");
    auto* test = logging_test();
    if (test == nullptr) return;
    if (const auto found = entry.find(text)) {
      test->locate((*found)[1], (*found)[2]);
      test->replace_message((*found)[3]);
      in_log_entry_ = true;
    } else if (in_log_entry_ && !is_testify_label(text)) {
      test->add_to_message(text);
    }
  }

  /// A recovered panic belongs to the test that has just failed; any other ends the whole package.
  void read_panic(std::string_view line) {
    const auto recovered = line.find(" [recovered");
    if (recovered == std::string_view::npos) close_failure();
    has_panicked_ = true;
    panicked_ = failed_ ? &*failed_ : &crash_.emplace();
    panicked_->replace_message(line.substr(0, recovered));
  }

  void read_frame(std::string_view line) {
    if (locate_go_frame(line, *panicked_)) panicked_ = nullptr;
  }

  void read_compiler_error(std::string_view line) {
    static const Pattern error(R"(^(\S+\.go):(\d+):\d+: (.*))");
    if (line.starts_with("# ")) {
      building_ = line.substr(2, line.find(' ', 2) - 2);
    } else if (const auto found = building_.empty() ? std::nullopt : error.find(line)) {
      Failure failure(building_);
      failure.locate((*found)[1], (*found)[2]);
      failure.add_to_message((*found)[3]);
      findings().failures.add_error(failure);
      findings().is_framed = true;
    } else if (!line.starts_with('\t')) {
      building_.clear();
    }
  }

  void read_package_result(std::string_view line) {
    close_failure();
    const auto package = split(line, '\t')[1];
    if (crash_ && line.starts_with("FAIL")) {
      crash_->rename(package);
      of_package_.add_error(*crash_);
    }
    of_package_.place_in(package);
    findings().failures.append(std::exchange(of_package_, {}));
    findings().is_framed = true;
    if (has_panicked_ && line.starts_with("FAIL")) findings().stop(kGoPanic);
    if (!started_.empty()) findings().stop(kGoExit);
    started_.clear();
    has_panicked_ = knows_all_started_ = false;
    static const Pattern nothing_ran(R"(\[(?:no test|\w+ failed))");
    const bool ran_tests = !package_is_empty_ && !nothing_ran.find(line);
    const bool hid_passes = ran_tests && !verbose_;
    findings().passes_uncounted = findings().passes_uncounted || hid_passes;
    findings().add_counts({.passed = hid_passes && line.starts_with("ok") ? 1 : 0});
    crash_.reset();
    logs_.clear();
    running_.clear();
    verbose_ = package_is_empty_ = false;
  }

  void close_failure() {
    if (failed_) of_package_.add_test(*failed_);
    failed_.reset();
    panicked_ = nullptr;
    in_log_entry_ = false;
  }

  bool verbose_ = false;
  bool package_is_empty_ = false;
  bool has_panicked_ = false;
  /// With `-v`, the tests that have no result yet.
  std::set<std::string> started_;
  bool knows_all_started_ = false;
  /// The package is named only after its failures.
  FailureLog of_package_;
  std::string running_;
  std::map<std::string, Failure> logs_;
  bool in_log_entry_ = false;
  std::optional<Failure> failed_;
  std::optional<Failure> crash_;
  /// Whichever of those two awaits its place from a goroutine's stack.
  Failure* panicked_ = nullptr;
  std::string building_;
};

}  // namespace

std::unique_ptr<Parser> make_go_parser() { return std::make_unique<GoParser>(); }

}  // namespace sandbox::test_report

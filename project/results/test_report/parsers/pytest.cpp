#include <algorithm>
#include <deque>
#include <utility>

#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {
namespace {

constexpr std::string_view kCollecting = "ERROR collecting ";
constexpr std::string_view kDash = " - ";

/// A dash parts an id from its message, but its parameters may hold anything. The `heading` of the test's
/// traceback has them whole. Without one, the id ends at the first bracket that no other follows.
std::size_t length_of_id(std::string_view text, std::string_view heading) {
  static const Pattern id(R"(^([^\[]*?(?:\[.*?\])?)(?: - [^\[]|$))");
  const auto parameters = heading.substr(std::min(heading.find('['), heading.size()));
  const auto start = text.find('[');
  if (!parameters.empty() && start < text.find(kDash) && text.substr(start).starts_with(parameters)) {
    return start + parameters.size();
  }
  if (start > text.find(kDash)) return text.find(kDash);
  const auto found = id.find(text);
  return found ? found[1].size() : text.size();
}

/// Tracebacks hold the place and the whole message. The short summary, in the same order, holds the ids.
class PytestParser final : public Parser {
 public:
  PytestParser() : Parser("pytest") {}

  void read_line(std::string_view line) override {
    if (line.starts_with("!!!") && line.ends_with("!!!"))
      findings().stop("pytest stopped before its last test.");
    if (line.starts_with("===") && contains(line, "= test session starts =")) has_begun_ = true;
    if (read_summary(line) || read_section_heading(line)) return;
    if (tracebacks_ != nullptr) {
      if (!read_traceback_heading(line) && current_ != nullptr) read_traceback(line);
    } else if (line.starts_with("ImportError while loading conftest ")) {
      current_ = &conftest_.emplace("loading conftest.py");
    } else if (conftest_ && current_ == &*conftest_ && !line.empty()) {
      read_traceback(line);
    } else if (line.ends_with("%]")) {
      read_progress(line);
    } else if (line.starts_with("FAILED ") || (in_short_summary_ && line.starts_with("SUBFAILED"))) {
      read_result(line, failures_);
    } else if (in_short_summary_ && line.starts_with("ERROR ")) {
      read_result(line, errors_);
    }
  }

  Findings finish() override {
    if (progress_) findings().add_summary({*progress_, true});
    // Only `-qq` prints no summary, and it prints no heading either.
    findings().is_midway = has_begun_ || (progress_ && !is_all_done_);
    end_run();
    return std::move(findings());
  }

 private:
  bool read_summary(std::string_view line) {
    static const Pattern summary(
        R"(^(?:=+ )?(?:no tests ran|\d+ (?:x?passed|x?failed|skipped|deselected|errors?|warnings?))"
        R"((?:, \d+ [a-z -]+)*) in [\d.]+(?:s| seconds)(?: \(.*\))?(?: =+)?$)");
    if (line.empty() || line[0] == ' ' || !contains(line, " in ")) return false;
    if (!summary.find(line)) return false;
    findings().add_summary({{.passed = count_before("passed", line) + count_before("xpassed", line),
                             .failed = count_before("failed", line) + count_before("error", line),
                             .skipped = count_before("skipped", line) + count_before("xfailed", line)},
                            has_begun_ || progress_ || in_short_summary_});
    findings().no_tests_exit_code = 5;
    end_run();
    return true;
  }

  /// With `-qq`, as when a project's own `-q` meets ours, these marks are the only counts.
  void read_progress(std::string_view line) {
    static const Pattern progress(R"(^([.FEsxX]+) +\[ *\d+%\]$)");
    const auto found = progress.find(line);
    if (!found) return;
    const auto marks = [&](char mark) { return std::ranges::count(found[1], mark); };
    if (!progress_) progress_.emplace();
    is_all_done_ = line.ends_with("[100%]");
    *progress_ += {.passed = marks('.') + marks('X'),
                   .failed = marks('F') + marks('E'),
                   .skipped = marks('s') + marks('x')};
  }

  bool read_section_heading(std::string_view line) {
    static const Pattern heading(
        R"(^=+ (FAILURES|ERRORS|PASSES|XFAILURES|XPASSES|warnings summary|short test summary info) =+$)");
    const auto found = line.starts_with('=') ? heading.find(line) : std::nullopt;
    if (!found) return false;
    const auto title = found[1];
    tracebacks_ = title == "FAILURES" ? &failures_ : title == "ERRORS" ? &errors_ : nullptr;
    in_short_summary_ = title == "short test summary info";
    findings().is_framed = true;
    current_ = nullptr;
    return true;
  }

  bool read_traceback_heading(std::string_view line) {
    static const Pattern heading(R"(^_+ (?:ERROR at \w+ of )?(.*[^_ ].*) _+$)");
    const auto found = line.starts_with('_') ? heading.find(line) : std::nullopt;
    if (!found) return false;
    current_ = tracebacks_->size() < capacity() ? &tracebacks_->emplace_back(found[1]) : nullptr;
    in_message_ = false;
    return true;
  }

  /// Of chained exceptions and of frames, the last is the one that counts.
  void read_traceback(std::string_view line) {
    static const Pattern place(R"(^([^\s>].*?\.py):(\d+):(?: |$))");
    const bool continues = std::exchange(in_message_, line == "E" || line.starts_with("E "));
    if (in_message_) {
      if (!continues) current_->replace_message("");
      current_->add_to_message(line.substr(1));
    } else if (line.starts_with("---") && contains(line, " Captured ")) {
      current_ = nullptr;
    } else if (line.starts_with("[XPASS(strict)]")) {
      current_->replace_message(line);
    } else if (contains(line, ".py:")) {
      const auto found = place.find(line);
      if (found && !is_library(found[1])) current_->locate(found[1], found[2]);
    }
  }

  void read_result(std::string_view line, std::deque<Failure>& tracebacks) {
    static const Pattern result(R"(^(?:FAILED|ERROR|SUBFAILED.*?[\])]) ([^\[ ].*))");
    const auto found = result.find(line);
    if (!found) return;
    const auto text = found[1];
    const auto id = text.substr(0, length_of_id(text, tracebacks.empty() ? "" : tracebacks.front().name()));
    const auto file = id.substr(0, id.find("::"));
    if (file == id && !in_short_summary_) return;
    Failure failure;
    if (!tracebacks.empty()) {
      failure = std::move(tracebacks.front());
      tracebacks.pop_front();
    }
    failure.rename(id);
    if (failure.message().empty())
      failure.add_to_message(text.substr(std::min(id.size() + kDash.size(), text.size())));
    if (!failure.has_line()) failure.locate(file);
    record(failure, file == id && &tracebacks == &errors_);
  }

  void record(const Failure& failure, bool is_collection_error) {
    if (!is_collection_error) return findings().failures.add_test(failure);
    findings().failures.add_error(failure);
    ++findings().failed_to_load;
  }

  void end_run() {
    if (conftest_) findings().failures.add_error(*conftest_);
    conftest_.reset();
    // The `-r` option can leave these out of the short summary.
    for (auto* unlisted : {&failures_, &errors_}) {
      for (const auto& failure : *unlisted) record(failure, failure.name().starts_with(kCollecting));
      unlisted->clear();
    }
    tracebacks_ = nullptr;
    current_ = nullptr;
    in_short_summary_ = false;
    progress_.reset();
    has_begun_ = false;
  }

  bool has_begun_ = false;
  bool is_all_done_ = false;
  std::optional<Counts> progress_;
  std::optional<Failure> conftest_;
  std::deque<Failure> failures_;
  std::deque<Failure> errors_;
  /// Whichever of those two sections is being read, and the entry in it.
  std::deque<Failure>* tracebacks_ = nullptr;
  Failure* current_ = nullptr;
  bool in_message_ = false;
  bool in_short_summary_ = false;
};

}  // namespace

std::unique_ptr<Parser> make_pytest_parser() { return std::make_unique<PytestParser>(); }

}  // namespace sandbox::test_report

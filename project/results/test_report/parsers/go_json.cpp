#include <map>
#include <utility>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "project/results/test_report/json_fields.hpp"
#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/go_stops.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {
namespace {

/// What a running test, or a package outside its tests, has printed.
struct Log {
  /// Errors look like any other entry, and the last is the likeliest to be one.
  void read_line(std::string_view line) {
    static const Pattern entry(R"(    (\S+\.go):(\d+): ?(.*))");
    const auto text = trim(line);
    const bool continues = std::exchange(in_entry, false) && line.starts_with("        ");
    if (line.starts_with("panic: ") && !panicked) {
      failure.replace_message(line.substr(0, line.find(" [recovered")));
      failure.locate("");
      panicked = true;
    } else if (panicked) {
      if (!failure.has_line()) locate_go_frame(line, failure);
    } else if (continues) {
      if (!is_testify_label(text)) failure.add_to_message(text);
      in_entry = true;
    } else if (const auto found = entry.find(line)) {
      failure.locate((*found)[1], (*found)[2]);
      failure.replace_message((*found)[3]);
      in_entry = true;
    }
  }

  Failure failure;
  bool in_entry = false;
  bool panicked = false;
  /// A failure inside it has been recorded.
  bool is_explained = false;
  bool is_running = false;
};

/// A package's failures wait for its end, since a test may run others that it expects to fail.
struct HeldFailures {
  FailureLog failures;
  std::int64_t count = 0;
  bool panicked = false;
  /// Its own last word was `PASS`. A `TestMain` can exit with 0 after `FAIL` too.
  bool said_pass = false;
};

/// `go test -json`. Events of different packages and tests interleave.
class GoJsonParser final : public Parser {
 public:
  GoJsonParser() : Parser("go") {}

  void read_line(std::string_view line) override {
    if (!line.starts_with("{\"") || line.find(R"("Action":")") == std::string_view::npos) return;
    const auto event = nlohmann::json::parse(line, nullptr, false);
    const auto action = text_field(event, "Action");
    auto output = text_field(event, "Output");
    if (output.ends_with('\n')) output.remove_suffix(1);
    if (action == "build-output") return compiler_->read_line(output);
    const Key key{Failure(text_field(event, "Package")).name(), Failure(text_field(event, "Test")).name()};
    if (key.first.empty()) return;
    findings().is_framed = true;
    if (running_packages_.size() < capacity() || running_packages_.contains(key.first))
      note_progress(key, output);
    if (action == "run" && !key.second.starts_with("Benchmark")) {
      if (auto* log = log_of(key)) log->is_running = true;
    } else if (action == "output") {
      if (auto* log = log_of(key)) log->read_line(output);
      if (const auto held = held_.find(key.first);
          held != held_.end() && (output == "PASS" || output == "FAIL"))
        held->second.said_pass = output == "PASS" && key.second.empty();
      if (output.ends_with(" failed]")) explain({key.first, ""});
    } else if (action == "pass" || action == "fail" || action == "skip") {
      key.second.empty() ? end_package(key.first, action) : end_test(key, action);
    }
  }

  Findings finish() override {
    for (const auto& [package, held] : held_) release(held);
    findings().is_midway = !running_packages_.empty();
    findings().failures.append(compiler_->finish().failures);
    return std::move(findings());
  }

 private:
  /// A package and a test.
  using Key = std::pair<std::string, std::string>;

  Log* log_of(const Key& key) {
    return logs_.size() < capacity() || logs_.contains(key) ? &logs_[key] : nullptr;
  }

  void note_progress(const Key& key, std::string_view output) {
    const auto& [package, test] = key;
    auto& reached_tests = running_packages_[package];
    reached_tests = reached_tests || !test.empty() || output == "PASS";
    if (!reached_tests && output.starts_with("ok  \t"))
      findings().stop(fmt::format("{} exited with 0 before it ran its tests, as a TestMain can.", package));
  }

  void explain(const Key& key) {
    if (auto* log = log_of(key)) log->is_explained = true;
  }

  void end_test(const Key& key, std::string_view action) {
    auto held = logs_.extract(key);
    if (action != "fail") {
      return findings().add_counts(action == "pass" ? Counts{.passed = 1} : Counts{.skipped = 1});
    }
    const auto& [package, test] = key;
    explain({package, ""});
    // A parent ends later, and fails because this subtest did.
    for (auto slash = test.find('/'); slash != std::string::npos; slash = test.find('/', slash + 1)) {
      if (const auto parent = logs_.find({package, test.substr(0, slash)}); parent != logs_.end()) {
        parent->second.is_explained = true;
      }
    }
    auto log = held ? std::move(held.mapped()) : Log{};
    log.failure.rename(test);
    log.failure.place_in(package);
    HeldFailures unheld;
    auto& failed = held_.size() < kMostHeldPackages || held_.contains(package) ? held_[package] : unheld;
    ++failed.count;
    failed.panicked |= log.panicked;
    failed.said_pass = false;
    if (!log.is_explained || !log.failure.message().empty()) failed.failures.add_test(log.failure);
    release(unheld);
  }

  void release(const HeldFailures& held) {
    findings().add_counts({.failed = held.count});
    findings().failures.append(held.failures);
    if (held.panicked) findings().stop(kGoPanic);
  }

  /// A timeout or a crash ends the package, with no result for the tests that were running.
  void end_package(const std::string& package, std::string_view action) {
    findings().add_counts({});
    if (const auto held = held_.extract(package); held && !(action == "pass" && held.mapped().said_pass))
      release(held.mapped());
    Log cause;
    bool is_explained = false;
    bool left_a_test = false;
    auto entry = logs_.lower_bound({package, ""});
    for (; entry != logs_.end() && entry->first.first == package; entry = logs_.erase(entry)) {
      if (entry->first.second.empty()) is_explained = entry->second.is_explained;
      if (!cause.panicked) cause = entry->second;
      left_a_test = left_a_test || entry->second.is_running;
    }
    running_packages_.erase(package);
    if (action == "fail" && cause.panicked) findings().stop(kGoPanic);
    if (left_a_test) findings().stop(kGoExit);
    cause.failure.rename(package);
    cause.failure.place_in(package);
    if (action == "fail" && (cause.panicked || !is_explained)) findings().failures.add_error(cause.failure);
  }

  static constexpr std::size_t kMostHeldPackages = 64;

  std::map<Key, Log> logs_;
  std::map<std::string, HeldFailures> held_;
  /// With whether each has come as far as its tests.
  std::map<std::string, bool> running_packages_;
  /// The compiler's output is the same as without `-json`.
  std::unique_ptr<Parser> compiler_ = make_go_parser();
};

}  // namespace

std::unique_ptr<Parser> make_go_json_parser() { return std::make_unique<GoJsonParser>(); }

}  // namespace sandbox::test_report

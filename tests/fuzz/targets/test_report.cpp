// The input is a test run's output, a JUnit report, and the text of a project's files, in turn.
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "project/results/test_report/reader.hpp"
#include "project/results/test_report/runner.hpp"
#include "tests/fuzz/target.hpp"

namespace sandbox::fuzz {
namespace {

using nlohmann::json;

template <class T>
json or_null(const std::optional<T>& value) {
  return value ? json(*value) : json();
}

/// As a client gets it. Throws unless all its text is valid UTF-8.
std::string to_json(const TestSummary& summary) {
  auto failures = json::array();
  for (const auto& failure : summary.failures) {
    json entry{{"name", failure.name}, {"count", failure.count}};
    if (failure.file) entry["file"] = *failure.file;
    if (failure.line) entry["line"] = *failure.line;
    if (failure.message) entry["message"] = *failure.message;
    failures.push_back(std::move(entry));
  }
  return json{{"framework", or_null(summary.framework)}, {"detected", summary.detected},
              {"total", or_null(summary.total)},         {"passed", or_null(summary.passed)},
              {"failed", or_null(summary.failed)},       {"skipped", or_null(summary.skipped)},
              {"failing_tests", summary.failing_tests},  {"outcome", name_of(summary.outcome)},
              {"failures", std::move(failures)},         {"failures_total", summary.failures_total}}
      .dump();
}

/// Returns the summary as JSON.
std::string finish_and_check(TestOutputReader& reader, std::optional<int> exit_code) {
  const auto summary = reader.finish(exit_code, "make");
  for (const auto count : {summary.total, summary.passed, summary.failed, summary.skipped}) {
    require(count.value_or(0) >= 0, "no count is negative");
  }
  std::int64_t listed = 0;
  for (const auto& failure : summary.failures) listed += failure.count;
  require(std::max(listed, summary.failed.value_or(0)) <= summary.failures_total,
          "the total covers all failures");
  if (summary.outcome == TestOutcome::passed) {
    require(exit_code == 0 && summary.failures_total == 0 && summary.passed != 0,
            "a run that passed has exit code 0, no failure and a pass");
  }
  require(summary.outcome != TestOutcome::failed || summary.failures_total > 0, "a failed run has a failure");
  auto text = to_json(summary);
  require(text.size() <= 3000, "a summary fits in 3,000 bytes");
  return text;
}

void check_output(std::string_view input, std::optional<int> exit_code) {
  TestOutputReader whole;
  whole.feed_stdout(input);
  TestOutputReader cut;
  for (const auto chunk : chunks_of(input)) cut.feed_stderr(chunk);
  require(whole.wants_reports() == cut.wants_reports() &&
              finish_and_check(whole, exit_code) == finish_and_check(cut, exit_code),
          "neither the cuts nor the stream make a difference");
}

void check_report(std::string_view input, std::optional<int> exit_code) {
  TestOutputReader reader;
  reader.feed_junit_report(input);
  finish_and_check(reader, exit_code);
}

void check_detection(std::string_view input) {
  static const std::vector<std::set<std::string>> projects{
      {"package.json", "pnpm-workspace.yaml"},
      {"package.json", "test/cart.js"},
      {"Makefile"},
      {"CMakeLists.txt", "pyproject.toml"},
      {"tests/test_cart.py"},
      {"meson.build", "meson.options"},
      {"Gemfile", "Rakefile", "test/cart_test.rb"},
  };
  for (const auto& names : projects) {
    const auto runner = detect_test_runner(names, [&](const std::string& name) {
      require(names.contains(name), "only files that are there are read");
      return std::string(input);
    });
    require(runner || names.contains("Makefile"), "only a Makefile can fail to suggest a runner");
    if (!runner) continue;
    const auto is_plain = [](char letter) {
      return letter >= ' ' && letter <= '~' && letter != '$' && letter != '`';
    };
    constexpr std::string_view kCoreCount = "$(nproc)";
    auto command = runner->command;
    if (const auto at = command.find(kCoreCount); at != std::string::npos)
      command.erase(at, kCoreCount.size());
    require(command.size() <= 600 && std::ranges::all_of(command, is_plain),
            "a command is one short, plain line, whatever the files say");
  }
}

void check(std::string_view input) {
  constexpr std::array<std::optional<int>, 4> kExitCodes{1, 0, 1, std::nullopt};
  const auto exit_code = kExitCodes.at(input.size() % kExitCodes.size());
  check_output(input, exit_code);
  check_report(input, exit_code);
  check_detection(input);
}

const Target target("test_report", check);

}  // namespace
}  // namespace sandbox::fuzz

#pragma once

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "project/results/test_report/reader.hpp"
#include "tests/support/catch.hpp"

/// Reading captured runs, and putting summaries in a form that is short to compare.
namespace sandbox::summaries {

using Lines = std::vector<std::string>;

constexpr auto kFixtures = SANDBOX_MCP_SOURCE_DIR "/tests/unit/test_report/fixtures";

struct Output {
  std::string out;
  std::string err;
};

inline std::string read_if_present(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline Output fixture(const std::string& name) {
  const auto stem = fmt::format("{}/{}", kFixtures, name);
  Output output{read_if_present(stem + ".stdout"), read_if_present(stem + ".stderr")};
  REQUIRE(output.out.size() + output.err.size() > 0);
  return output;
}

inline std::set<std::string> fixture_names() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(kFixtures)) {
    if (entry.path().extension().string().starts_with(".std")) names.insert(entry.path().stem());
  }
  return names;
}

inline TestSummary summary_of(const Output& output, std::optional<int> exit_code,
                              const std::optional<std::string>& runner = {}) {
  TestOutputReader reader;
  reader.feed_stdout(output.out);
  reader.feed_stderr(output.err);
  return reader.finish(exit_code, runner);
}

/// Such as "jest failed 1/2/0", where the counts are passed, failed and skipped.
inline std::string verdict(const TestSummary& summary) {
  const auto count = [](std::optional<std::int64_t> value) { return value ? std::to_string(*value) : "?"; };
  return fmt::format("{} {} {}/{}/{}", summary.framework.value_or("?"), name_of(summary.outcome),
                     count(summary.passed), count(summary.failed), count(summary.skipped));
}

inline Lines failures(const TestSummary& summary) {
  Lines lines;
  for (const auto& failure : summary.failures) {
    lines.push_back(fmt::format("{} @ {}:{} {}", failure.name, failure.file.value_or("?"),
                                failure.line.value_or(0), failure.message.value_or("?")));
  }
  return lines;
}

inline Lines failures_in(const std::string& name) { return failures(summary_of(fixture(name), 1)); }

inline std::string everything(const TestSummary& summary) {
  return fmt::format("{} {}\n{}\n{}", verdict(summary), summary.failures_total,
                     join(summary.failing_tests, "\n"), join(failures(summary), "\n"));
}

}  // namespace sandbox::summaries

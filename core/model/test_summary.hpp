#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/names.hpp"

namespace sandbox {

enum class TestOutcome { passed, failed, error, no_tests, unknown };
constexpr auto names_of(TestOutcome /*tag*/) {
  return std::array{"passed", "failed", "error", "no_tests", "unknown"};
}

struct TestFailure {
  std::string name;
  std::optional<std::string> file;
  std::optional<std::int64_t> line;
  std::optional<std::string> message;
  /// How many tests failed with this message; `name` is the first of them.
  std::int64_t count = 1;
  /// Helps to find `file`, and is not stored: the package that the test is in, as its runner names it.
  std::string package;
  /// Likewise: `file` is known to be from the workspace's top.
  bool is_from_top = false;
};

/// What a test run's output said. The counts are empty when no parser recognised it.
struct TestSummary {
  std::optional<std::string> framework;
  bool detected = false;
  std::optional<std::int64_t> total;
  std::optional<std::int64_t> passed;
  std::optional<std::int64_t> failed;
  std::optional<std::int64_t> skipped;
  std::vector<std::string> failing_tests;
  TestOutcome outcome = TestOutcome::unknown;
  std::vector<TestFailure> failures;
  std::int64_t failures_total = 0;
  /// The run stopped before its last test, or left some out, so the counts cover only a part of the suite.
  bool incomplete = false;
  /// Why the outcome is not what the counts suggest, or why the run is incomplete. Whole sentences.
  std::optional<std::string> reason;
  /// Edited files that no job has opened since their edit, from the workspace's top.
  std::vector<std::string> unread_changes;
  /// The job was killed after its runners had reported. Not stored.
  bool runner_did_not_exit = false;
};

}  // namespace sandbox

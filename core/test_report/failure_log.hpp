#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/test_report/failure.hpp"
#include "core/test_report/summary.hpp"

namespace sandbox::test_report {

/// Counts every failure, and remembers the first names and the first distinct messages.
class FailureLog {
 public:
  void add_test(const Failure& failure);
  /// Something that kept tests from running: a file that does not load or compile, or a crash.
  void add_error(const Failure& failure);
  void append(const FailureLog& later);

  std::int64_t tests() const { return tests_; }
  std::int64_t total() const { return total_; }

  /// Fills `failing_tests` and `failures`, the commonest message first, within about 2,000 tokens.
  void describe(TestSummary& summary) const;

 private:
  void group(const TestFailure& failure);

  std::vector<std::string> names_;
  std::vector<TestFailure> groups_;
  std::int64_t tests_ = 0;
  std::int64_t total_ = 0;
};

}  // namespace sandbox::test_report

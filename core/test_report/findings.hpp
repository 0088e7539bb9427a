#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/test_report/counts.hpp"
#include "core/test_report/failure_log.hpp"

namespace sandbox::test_report {

/// What one runner said on one stream, or the sum of several such.
struct Findings {
  std::string_view framework;
  /// Empty until a summary is seen. A run that was cut short may have failures and no counts.
  std::optional<Counts> counts;
  FailureLog failures;
  /// How many of `counts.failed` are files that did not load, which some runners count as tests.
  std::int64_t failed_to_load = 0;
  /// The runner left its passes out, so `counts.passed` only says whether there were any.
  bool passes_uncounted = false;
  /// The runner's reports say more than its output.
  bool defers_to_reports = false;
  /// These errors count only if the run broke and nothing else says why.
  bool is_last_resort = false;
  /// The exit code by which this run, if it counted nothing, means that it found no tests.
  std::optional<int> no_tests_exit_code;

  bool empty() const { return !counts && failures.total() == 0; }
  void add_counts(const Counts& more);
  /// The first that is not empty names the framework.
  void add(const Findings& more);
};

}  // namespace sandbox::test_report

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "project/results/test_report/counts.hpp"
#include "project/results/test_report/failure_log.hpp"

namespace sandbox::test_report {

/// The counts with which a runner ends a run, unless a test printed them.
struct Summary {
  Counts counts;
  /// It stood among the other lines that its runner prints.
  bool is_framed = false;
};

/// What one runner said on one stream, or the sum of several such.
struct Findings {
  std::string_view framework;
  /// Empty until a summary is seen. A run that was cut short may have failures and no counts.
  std::optional<Counts> counts;
  /// What `counts` is the sum of, for the runners that print one summary for each run.
  std::vector<Summary> summaries;
  /// There were too many to keep.
  bool has_more_summaries = false;
  /// There was more of the runner's output than a lone line, which any test could print.
  bool is_framed = false;
  /// A run has begun, and has not come to its end.
  bool is_midway = false;
  /// Runs whose start was printed. One that has no summary, on either stream, is midway.
  std::int64_t announced_runs = 0;
  /// A sentence on why a run that ended left tests out.
  std::optional<std::string> stopped_early;
  FailureLog failures;
  /// Of a run with no summary, from lines so plain that they count only if the runner is known to have run.
  FailureLog failures_if_it_ran;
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
  void add_summary(const Summary& summary);
  /// The first cause stays.
  void stop(std::string why);
  /// The first that is not empty names the framework.
  void add(const Findings& more);
};

}  // namespace sandbox::test_report

#pragma once

#include <string>
#include <vector>

#include "project/results/test_report/command/test_command.hpp"
#include "project/results/test_report/findings.hpp"
#include "project/results/test_report/own_reports.hpp"

namespace sandbox::test_report {

/// What the runners themselves said in a job.
struct GenuineFindings {
  /// In the parsers' order.
  std::vector<Findings> findings;
  /// A runner that was started, or had to be, and gave no summary. Empty if there is none.
  std::string silent_runner;
  /// A runner whose own exit code was a failure.
  std::string failed_runner;
  /// The processes of a runner that had not exited had no test left to run.
  bool is_idle = false;
  /// A Python runner gave counts, and no hook saw it.
  bool python_lost_hook = false;
};

/// Leaves out what tests only printed. `out` and `err` have an entry for each parser.
///
/// A hook's account of each test replaces the output's. If the command shows all its runners, no other
/// counts. A runner gets as many summaries as it had runs. And a lone line that looks like a summary counts
/// only if nothing better says what ran.
GenuineFindings keep_genuine(const std::vector<Findings>& out, const std::vector<Findings>& err,
                             const OwnReports& reports, const TestCommand& command,
                             std::optional<int> exit_code);

}  // namespace sandbox::test_report

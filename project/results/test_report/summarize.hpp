#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/test_summary.hpp"
#include "project/results/test_report/genuine.hpp"

namespace sandbox::test_report {

/// All that is known of a test job once it has ended.
struct Evidence {
  GenuineFindings genuine;
  /// Of the JUnit reports that it wrote.
  Findings reports;
  TestCommand command;
  Incidents incidents;
  /// As `find_early_exit` takes it.
  std::string test_programs;
  /// Whether a hook saw any run.
  bool has_hooked_run = false;
  /// What the hooks reported could not be read.
  bool lost_report = false;
  /// Empty if the job was cut short.
  std::optional<int> exit_code;
  /// The one that the project's files point to.
  std::optional<std::string> runner;
};

/// Whether reports could add anything to what the parsers found.
bool leaves_gaps(const std::vector<Findings>& all_findings);

/// Adds up what the parsers found, since one command may start several runners, and judges the whole run.
TestSummary summarize(const Evidence& evidence);

}  // namespace sandbox::test_report

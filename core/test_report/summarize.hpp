#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/test_report/findings.hpp"
#include "core/test_report/summary.hpp"

namespace sandbox::test_report {

/// Whether reports could add anything to what the parsers found.
bool leaves_gaps(const std::vector<Findings>& all_findings);

/// Adds up what the parsers found, since one command may start several runners, and judges the whole run.
TestSummary summarize(const std::vector<Findings>& all_findings, const Findings& reports,
                      std::optional<int> exit_code, const std::optional<std::string>& runner);

}  // namespace sandbox::test_report

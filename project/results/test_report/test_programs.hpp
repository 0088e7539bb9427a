#pragma once

#include "project/results/test_report/command/test_command.hpp"
#include "project/results/test_report/findings.hpp"

// A C++ test that calls exit(0) ends its program with a success. Catch2 2 has printed nothing by then, and a
// harness such as CTest hides what any framework prints.
namespace sandbox::test_report {

/// A sentence that names a test program which did not come to its summary. `survey` has these lines:
///
/// - `logged`: a harness ran.
/// - `cut PATH`: its log shows that this program ended early.
/// - `ran FRAMEWORK PATH`: the run started this program, with a line for each time.
/// - `listed FRAMEWORK PATH`: likewise, but perhaps only so that the build could list its tests.
/// - `gone any PATH`: likewise, but it was removed afterwards, so its framework is not known.
std::optional<std::string> find_early_exit(std::string_view survey, const std::vector<Findings>& all_findings,
                                           const TestCommand& command);

}  // namespace sandbox::test_report

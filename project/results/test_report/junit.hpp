#pragma once

#include <string_view>

namespace sandbox {

/// Whether a file of this name, relative to the workspace, is worth reading as a JUnit XML report.
bool may_be_junit_report(std::string_view path);

namespace test_report {

struct Findings;

/// Adds one report's tests to `findings`. Anything but a whole, well-formed report adds nothing.
void read_junit_report(std::string_view xml, Findings& findings);

}  // namespace test_report
}  // namespace sandbox

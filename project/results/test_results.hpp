#pragma once

#include <cstdint>
#include <string>

#include "core/backend/guest.hpp"
#include "project/results/test_report/reader.hpp"

namespace sandbox::project {

/// The text of the `package.json` in `folder`, or nothing.
std::string read_package_json(const std::string& folder, FileTree& tree);

/// Gives `reader` what a test job that has ended left in its sandbox: its hooks' report, and the JUnit
/// reports that were written from `started_at_ns` on. It blocks.
void gather_test_reports(const Job& job, std::int64_t started_at_ns, Guest& guest, TestOutputReader& reader);

}  // namespace sandbox::project

#pragma once

#include "core/backend/guest.hpp"
#include "project/results/test_report/reader.hpp"

// Finds the C++ test programs that a run starts, since not every one says that it has started.
namespace sandbox::project {

/// Before the test run `job_id`. Returns false for a project with no C++.
bool watch_test_programs(const std::string& job_id, const Baseline& baseline, const ChangeSet& changes,
                         Guest& guest);

/// After that run, and before `gather_test_reports`. `workspace` is that folder's absolute path.
void note_test_programs(const Job& job, const std::string& workspace, Guest& guest, TestOutputReader& reader);

}  // namespace sandbox::project

#pragma once

#include <string>

#include "core/backend/guest.hpp"

// Hooks are the small scripts in `hooks/`. A test job's shell writes them to the sandbox's /tmp, and has
// Python, Node and Go load them. They make the workspace's code run, and the runners report for themselves.
namespace sandbox::test_report {

/// A test job as the sandbox is to run it. `workspace` is that folder's absolute path. With
/// `watched_packages`, Node reports the files that it runs: the workspace's, and copies of these packages.
Job with_hooks(Job job, const std::string& workspace,
               const std::optional<std::vector<std::string>>& watched_packages);

/// A command that runs `hooks/find_builds.sh`.
Job build_finder(const std::string& job_id, const std::vector<std::string>& arguments);

/// A command that runs `hooks/find_test_programs.sh`, after `job` and before its `report_collector`.
Job test_program_finder(const Job& job, const std::string& workspace,
                        const std::vector<ProgramUse>& programs);

/// A command that prints what the hooks reported during `job`, and removes it.
Job report_collector(const Job& job);

}  // namespace sandbox::test_report

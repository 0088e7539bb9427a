#pragma once

#include <string>
#include <vector>

#include "core/model/job.hpp"
#include "store/database.hpp"

namespace sandbox::store {

/// The latest test jobs that ended by themselves, newest first, in an experiment and in those that it was
/// copied from, up to the copy. Each has only its command, its workdir and its summary.
std::vector<Job> load_test_runs(Database& database, const std::string& experiment_id);

/// By the sandbox's clock.
std::vector<std::int64_t> load_test_run_ends(Database& database, const std::string& experiment_id);

/// When the first command or test run started, there or before a copy was made. By the server's clock.
std::optional<Timestamp> first_command_start(Database& database, const std::string& experiment_id);

}  // namespace sandbox::store

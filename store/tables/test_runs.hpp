#pragma once

#include <string>
#include <vector>

#include "core/model/job.hpp"
#include "store/database.hpp"

namespace sandbox::store {

/// The latest test jobs that ended by themselves, newest first, in an experiment and in those that it was
/// copied from, up to the copy. Each has only its command, its workdir and its summary.
std::vector<Job> load_test_runs(Database& database, const std::string& experiment_id);

}  // namespace sandbox::store

#pragma once

#include "core/model/job.hpp"
#include "store/database.hpp"

namespace sandbox::store {

void add_job(Database& database, const Job& job);

/// Saves the job's progress or result. A job that is stored as ended never changes again.
void update_job(Database& database, const Job& job);

/// Throws JOB_NOT_FOUND.
Job load_job(Database& database, const std::string& id);
std::string experiment_of_job(Database& database, const std::string& id);

/// Oldest first. The newest keep all their output until `output_budget` is spent, and the rest a little.
std::vector<Job> load_jobs(Database& database, const std::string& experiment_id, std::int64_t output_budget);

/// These two leave out the lasting jobs.
bool has_unfinished_jobs(Database& database, const std::string& experiment_id);
void fail_unfinished_jobs(Database& database, const std::string& experiment_id, const std::string& error);
void cancel_lasting_jobs(Database& database, const std::string& experiment_id);

void add_job_input(Database& database, const std::string& job_id, const JobInput& input);
/// Oldest first.
std::vector<JobInput> load_job_inputs(Database& database, const std::string& job_id);

/// Gives a copy jobs like those that kept running when the snapshot was taken.
void inherit_lasting_jobs(Database& database, const std::string& snapshot_id,
                          const std::string& experiment_id);

}  // namespace sandbox::store

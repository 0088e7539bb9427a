#pragma once

#include "core/job.hpp"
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

/// These two leave out the entrypoint, which outlives servers.
bool has_unfinished_jobs(Database& database, const std::string& experiment_id);
void fail_unfinished_jobs(Database& database, const std::string& experiment_id, const std::string& error);
void cancel_entrypoint(Database& database, const std::string& experiment_id);

/// Keeps a write in its place among the jobs, so that the experiment can be replayed.
void add_file_write(Database& database, const std::string& experiment_id, const std::string& path,
                    std::string_view content, Timestamp began_at);
void add_file_edit(Database& database, const std::string& experiment_id, const std::string& path,
                   std::string_view old_text, std::string_view new_text, bool replace_all,
                   Timestamp began_at);

}  // namespace sandbox::store

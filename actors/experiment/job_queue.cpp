#include "actors/experiment/job_queue.hpp"

#include <fmt/format.h>

#include "actors/experiment/job.hpp"
#include "store/experiments.hpp"
#include "store/jobs.hpp"

namespace sandbox::actors {
namespace {

constexpr std::int64_t kMaxWaitingJobs = 256;

std::pair<Experiment, Job> store_arrival(store::Database& database, Job job) {
  auto experiment = store::load_experiment(database, job.experiment_id);
  // Setup and replay are part of creation.
  if (experiment.status != ExperimentStatus::creating) {
    experiment = store::transition(database, std::move(experiment), ExperimentStatus::running,
                                   job.id + " was submitted");
  }
  if (experiment.restart_notice) {
    job.warnings.push_back(*experiment.restart_notice);
    store::clear_notice(database, experiment.id);
  }
  store::add_job(database, job);
  return {std::move(experiment), std::move(job)};
}

Experiment store_ending(store::Database& database, const Job& job) {
  store::update_job(database, job);
  if (job.kind == JobKind::entrypoint) return store::load_experiment(database, job.experiment_id);
  store::note_use(database, job.experiment_id);
  auto experiment = store::load_experiment(database, job.experiment_id);
  if (experiment.status != ExperimentStatus::running || store::has_unfinished_jobs(database, experiment.id)) {
    return experiment;
  }
  const auto move = transition_after(job);
  return store::transition(database, std::move(experiment), move.to, move.reason.value_or(""));
}

}  // namespace

Pending<JobQueue::Submitted> JobQueue::submit(const Experiment& experiment, const Job& job,
                                              std::shared_ptr<void> lock, const JobTap& tap) {
  return {self_, [=, this](Reply<Submitted> reply) {
            if (std::ssize(waiting_) >= kMaxWaitingJobs) {
              throw Error(ErrorCode::capacity_exceeded,
                          fmt::format("{} jobs are already queued here. Wait for some, or cancel them.",
                                      kMaxWaitingJobs),
                          {{"live", std::ssize(waiting_)}, {"limit", kMaxWaitingJobs}});
            }
            self_.write_store([job](store::Database& database) { return store_arrival(database, job); })
                .then(reply, [=, this](std::pair<Experiment, Job> stored) {
                  saw_(std::move(stored.first));
                  const auto address = spawn_job(self_, experiment, stored.second, tap);
                  jobs_.emplace(stored.second.id, Entry{address, lock});
                  waiting_.push_back(stored.second.id);
                  reply(Submitted{address, std::move(stored.second)});
                  start_waiting_jobs();
                });
          }};
}

Pending<Done> JobQueue::follow_entrypoint(const Experiment& experiment) {
  return {self_, [=, this](Reply<Done> reply) {
            const auto id = experiment.entrypoint_job.value_or("");
            if (id.empty() || jobs_.contains(id)) return reply(Done{});
            self_.read_store([id](store::Database& database) { return store::load_job(database, id); })
                .then(reply, [=, this](Job job) {
                  if (!job.finished() && !jobs_.contains(id)) {
                    const auto address = spawn_job(self_, experiment, std::move(job));
                    jobs_.emplace(id, Entry{.address = address, .takes_slot = false});
                    send(address, StartJob{});
                  }
                  reply(Done{});
                });
          }};
}

const JobAddress* JobQueue::find(const std::string& job_id) const {
  const auto found = jobs_.find(job_id);
  return found == jobs_.end() ? nullptr : &found->second.address;
}

std::int64_t JobQueue::count_in_line() const {
  return std::ranges::count_if(jobs_, [](const auto& entry) { return entry.second.takes_slot; });
}

void JobQueue::end_running(const std::string& error) const {
  for (const auto& [id, entry] : jobs_) {
    if (entry.takes_slot) send(entry.address, EndJob{error});
  }
}

void JobQueue::start_waiting_jobs() {
  const auto in_line = count_in_line();
  while (!waiting_.empty() && in_line - std::ssize(waiting_) < self_.settings().max_concurrent_jobs) {
    send(jobs_.at(waiting_.front()).address, StartJob{});
    waiting_.pop_front();
  }
}

void JobQueue::ended(const Job& job, Reply<Done> stored, bool has_actor) {
  self_.write_store([job](store::Database& database) { return store_ending(database, job); })
      .always([this, id = job.id, stored, has_actor](Result<Experiment> moved) {
        // The job tries again.
        if (!moved && may_pass(moved.error()) && has_actor) {
          return stored.fail(moved.error());
        }
        // If it failed otherwise, the job stays unfinished in the store, and the lock's next holder settles
        // it.
        jobs_.erase(id);
        std::erase(waiting_, id);
        if (moved) saw_(*moved);
        moved ? stored(Done{}) : stored.fail(moved.error());
        start_waiting_jobs();
      });
}

void JobQueue::crashed(const std::string& job_id) {
  if (!jobs_.contains(job_id)) return;
  self_.read_store([job_id](store::Database& database) { return store::load_job(database, job_id); })
      .always([this, job_id](Result<Job> saved) {
        auto job = saved.value_or(Job{.id = job_id, .experiment_id = self_.id()});
        // An entrypoint runs on, and the next call follows it again.
        if (job.kind != JobKind::entrypoint) {
          job.status = JobStatus::failed;
          job.error = "The server lost track of this job, and killed it. Its log has the cause.";
        }
        ended(job, Reply<Done>::ignored(), false);
      });
}

Pending<std::int64_t> JobQueue::cancel_all() {
  return {self_, [this](Reply<std::int64_t> reply) {
            const auto left = std::make_shared<std::int64_t>(count_in_line());
            if (*left == 0) return reply(0);
            // Or each running job's end would start a queued one.
            waiting_.clear();
            const auto cancelled = std::make_shared<std::int64_t>(0);
            for (const auto& [id, entry] : jobs_) {
              if (!entry.takes_slot) continue;
              self_.ask(entry.address, QueryJob{id, QueryJob::Intent::cancel})
                  .always([=](const Result<Job>& job) {
                    *cancelled += job && job->status == JobStatus::cancelled ? 1 : 0;
                    if (--*left == 0) reply(*cancelled);
                  });
            }
          }};
}

}  // namespace sandbox::actors

#include "actors/job_queue.hpp"

#include <fmt/format.h>

#include "actors/job.hpp"
#include "store/experiments.hpp"
#include "store/jobs.hpp"

namespace sandbox::actors {
namespace {

constexpr std::int64_t kMaxWaitingJobs = 256;

Experiment store_ending(store::Database& database, const Job& job) {
  store::update_job(database, job);
  auto experiment = store::load_experiment(database, job.experiment_id);
  if (experiment.status != ExperimentStatus::running || store::has_unfinished_jobs(database, experiment.id)) {
    return experiment;
  }
  const auto move = transition_after(job);
  return store::transition(database, experiment.id, move.to, move.reason.value_or(""));
}

}  // namespace

Pending<JobAddress> JobQueue::submit(const Experiment& experiment, const Job& job,
                                     std::shared_ptr<void> lock) {
  return {self_, [=, this](Reply<JobAddress> reply) {
            if (std::ssize(waiting_) >= kMaxWaitingJobs) {
              throw Error(ErrorCode::capacity_exceeded,
                          fmt::format("{} jobs are already queued here. Wait for some, or cancel them.",
                                      kMaxWaitingJobs),
                          {{"live", std::ssize(waiting_)}, {"limit", kMaxWaitingJobs}});
            }
            const auto add = [job](store::Database& database) {
              store::add_job(database, job);
              // Setup is part of creation.
              if (job.kind == JobKind::setup) return store::load_experiment(database, job.experiment_id);
              return store::transition(database, job.experiment_id, ExperimentStatus::running,
                                       job.id + " was submitted");
            };
            self_.write_store(add).then(reply, [=, this](Experiment moved) {
              saw_(std::move(moved));
              const auto address = spawn_job(self_, experiment, job);
              jobs_.emplace(job.id, Entry{address, lock});
              waiting_.push_back(job.id);
              reply(address);
              start_waiting_jobs();
            });
          }};
}

const JobAddress* JobQueue::find(const std::string& job_id) const {
  const auto found = jobs_.find(job_id);
  return found == jobs_.end() ? nullptr : &found->second.address;
}

void JobQueue::start_waiting_jobs() {
  while (!waiting_.empty() &&
         std::ssize(jobs_) - std::ssize(waiting_) < self_.settings().max_concurrent_jobs) {
    send(jobs_.at(waiting_.front()).address, StartJob{});
    waiting_.pop_front();
  }
}

void JobQueue::ended(const Job& job, Reply<Done> stored) {
  self_.write_store([job](store::Database& database) { return store_ending(database, job); })
      .always([this, id = job.id, stored](Result<Experiment> moved) {
        // If that failed, the job stays unfinished in the store, and the lock's next holder settles it.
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
        job.status = JobStatus::failed;
        job.error = "The server lost track of this job, and killed it. Its log has the cause.";
        ended(job, Reply<Done>::ignored());
      });
}

Pending<std::int64_t> JobQueue::cancel_all() {
  return {self_, [this](Reply<std::int64_t> reply) {
            if (jobs_.empty()) return reply(0);
            // Or each running job's end would start a queued one.
            waiting_.clear();
            const auto left = std::make_shared<std::size_t>(jobs_.size());
            const auto cancelled = std::make_shared<std::int64_t>(0);
            for (const auto& [id, entry] : jobs_) {
              self_.ask(entry.address, QueryJob{id, QueryJob::Intent::cancel})
                  .always([=](const Result<Job>& job) {
                    *cancelled += job && job->status == JobStatus::cancelled ? 1 : 0;
                    if (--*left == 0) reply(*cancelled);
                  });
            }
          }};
}

}  // namespace sandbox::actors

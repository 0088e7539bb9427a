#include "actors/experiment/job_queue.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/jobs.hpp"

namespace sandbox::actors {
namespace {

constexpr std::int64_t kMaxWaitingJobs = 256;
constexpr std::int64_t kMaxLastingJobs = 16;

std::pair<Experiment, Job> store_arrival(Database& database, Job job) {
  auto experiment = store::load_experiment(database, job.experiment_id);
  if (job.is_lasting() && std::ssize(experiment.kept_running()) >= kMaxLastingJobs) {
    throw Error(ErrorCode::capacity_exceeded,
                fmt::format("{} jobs keep running here already. Stop one with cancel_job: {}.",
                            kMaxLastingJobs, some_of(experiment.kept_running())),
                {{"live", kMaxLastingJobs}, {"limit", kMaxLastingJobs}});
  }
  // Setup and replay are part of creation.
  if (experiment.status != ExperimentStatus::creating && !job.is_lasting()) {
    experiment = store::transition(database, std::move(experiment), ExperimentStatus::running,
                                   job.id + " was submitted");
  }
  if (experiment.restart_notice) {
    job.warnings.push_back(*experiment.restart_notice);
    store::clear_notice(database, experiment.id);
  }
  store::add_job(database, job);
  if (job.started_at) store::update_job(database, job);
  return {std::move(experiment), std::move(job)};
}

Experiment store_ending(Database& database, const Job& job) {
  store::update_job(database, job);
  if (job.is_lasting()) return store::load_experiment(database, job.experiment_id);
  store::note_use(database, job.experiment_id);
  auto experiment = store::load_experiment(database, job.experiment_id);
  if (experiment.status != ExperimentStatus::running || store::has_unfinished_jobs(database, experiment.id)) {
    return experiment;
  }
  const auto move = transition_after(job);
  return store::transition(database, std::move(experiment), move.to, move.reason.value_or(""));
}

}  // namespace

Task<std::pair<JobAddress, Job>> JobQueue::submit(const Experiment& experiment, const Job& job,
                                                  std::shared_ptr<store::ExperimentLock> lock,
                                                  const JobTap& tap) {
  if (std::ssize(waiting_) >= kMaxWaitingJobs) {
    throw Error(
        ErrorCode::capacity_exceeded,
        fmt::format("{} jobs are already queued here. Wait for some, or cancel them.", kMaxWaitingJobs),
        {{"live", std::ssize(waiting_)}, {"limit", kMaxWaitingJobs}});
  }
  auto arrival = job;
  // Its start then needs no transaction of its own. Jobs arrive one at a time, so the slot stays free.
  if (!job.is_lasting() && count_in_line() < self_.settings().max_concurrent_jobs) {
    arrival.status = JobStatus::running;
    arrival.started_at = current_time();
  }
  auto [moved, stored] = co_await self_.write_store(store_arrival, std::move(arrival));
  turns_.saw(std::move(moved));
  if (job.is_lasting()) co_return {follow(experiment, stored), stored};
  const auto address = spawn_job(self_, experiment, stored, tap);
  jobs_.emplace(job.id, Entry{address, std::move(lock)});
  waiting_.push_back(job.id);
  start_waiting_jobs();
  // A background call always answers with the job as it was queued.
  stored.status = JobStatus::pending;
  stored.started_at.reset();
  co_return {address, std::move(stored)};
}

Task<> JobQueue::follow_lasting(const Experiment& experiment, Start start) {
  constexpr auto kServerPatience = 15s;
  std::vector<Pending<Job>> servers;
  for (const auto& id : experiment.lasting_jobs) {
    if (jobs_.contains(id)) continue;
    auto job = co_await self_.read_store(store::load_job, id);
    if (job.finished() || job.kind == JobKind::service) continue;
    const bool is_awaited = start == Start::anew && job.has_listened && job.kind == JobKind::keep_running;
    const auto address = follow(experiment, std::move(job));
    if (is_awaited)
      servers.push_back(self_.ask(
          address,
          QueryJob{.job_id = id, .intent = Intent::await_port, .wait_until = self_.now() + kServerPatience}));
  }
  for (auto& server : servers) co_await result_of(std::move(server));
}

JobAddress JobQueue::follow(const Experiment& experiment, Job job) {
  if (const auto* known = find(job.id)) return *known;
  const auto id = job.id;
  job.launch = launch_of(job, experiment);
  const auto address = spawn_job(self_, experiment, std::move(job));
  jobs_.emplace(id, Entry{.address = address, .takes_slot = false});
  send(address, StartJob{});
  return address;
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

Task<> JobQueue::ended(Job job, bool has_actor) {
  const auto id = job.id;
  auto moved = co_await result_of(self_.write_store(store_ending, std::move(job)));
  // The job tries again. After any other failure it stays unfinished in the store, and the lock's next holder
  // settles it.
  if (!moved && may_pass(moved.error()) && has_actor) throw Error(moved.error());
  jobs_.erase(id);
  std::erase(waiting_, id);
  start_waiting_jobs();
  turns_.saw(unwrap(std::move(moved)));
}

Task<> JobQueue::crashed(std::string job_id) {
  if (!jobs_.contains(job_id)) co_return;
  auto job = (co_await result_of(self_.read_store(store::load_job, job_id)))
                 .value_or(Job{.id = job_id, .experiment_id = self_.id()});
  // A lasting job runs on, and the next call follows it again.
  if (!job.is_lasting()) {
    job.status = JobStatus::failed;
    job.error = "The server lost track of this job, and killed it. Its log has the cause.";
  }
  co_await ended(std::move(job), false);
}

Task<std::int64_t> JobQueue::cancel_all() {
  // Or each running job's end would start a queued one.
  waiting_.clear();
  std::vector<Pending<Job>> endings;
  for (const auto& [id, entry] : jobs_) {
    if (entry.takes_slot) endings.push_back(self_.ask(entry.address, QueryJob{id, Intent::cancel}));
  }
  std::int64_t cancelled = 0;
  for (auto& ending : endings) {
    const auto job = co_await result_of(std::move(ending));
    if (job && job->status == JobStatus::cancelled) ++cancelled;
  }
  co_return cancelled;
}

}  // namespace sandbox::actors

#include "actors/experiment/job_queries.hpp"

#include "actors/experiment/waiter.hpp"
#include "actors/experiment/waking.hpp"
#include "store/experiments.hpp"
#include "store/jobs.hpp"

namespace sandbox::actors {
namespace {

using Intent = QueryJob::Intent;

bool waits_for_nothing(const QueryJob& query) {
  return query.intent != Intent::cancel && query.wait_seconds.value_or(query.output.wait_for ? 1 : 0) == 0;
}

}  // namespace

void JobQueries::answer(QueryJob query, const Reply<Job>& reply) {
  if (query.wait_seconds && !query.wait_until) {
    query.wait_until = self_.now() + std::chrono::seconds(*query.wait_seconds);
  }
  if (const auto* own = jobs_.find(query.job_id)) return send(*own, query, reply);
  const auto load = [job_id = query.job_id, id = self_.id()](store::Database& database) {
    return std::pair(store::load_job(database, job_id), store::load_experiment(database, id));
  };
  self_.read_store(load).then(reply, [=, this](std::pair<Job, Experiment> stored) {
    auto& [job, experiment] = stored;
    if (job.finished()) return reply(std::move(job));
    if (job.kind != JobKind::entrypoint) return watch_foreign_job(query, reply);
    // No turn can be had until creation is over, and its server stores the output meanwhile.
    if (experiment.status == ExperimentStatus::creating && query.intent != Intent::cancel) {
      return waits_for_nothing(query) || holds_awaited(job, query.output) ? reply(std::move(job))
                                                                          : ask_again(query, reply);
    }
    if (!waits_for_nothing(query) || !experiment.is_stopped(current_time()))
      return follow_entrypoint(query, reply);
    job.warnings.emplace_back(
        "Its sandbox has stopped. It starts anew with the next command, or a call with wait_for.");
    reply(std::move(job));
  });
}

Pending<Job> JobQueries::load_job(const QueryJob& query) {
  return self_.read_store(
      [id = query.job_id](store::Database& database) { return store::load_job(database, id); });
}

void JobQueries::ask_again(const QueryJob& query, const Reply<Job>& reply) {
  constexpr std::chrono::milliseconds kPause{250};
  if (Waiter{query, reply}.is_leaving(self_.now() + kPause)) return load_job(query).answer(reply);
  self_.after(kPause, [=, this] { answer(query, reply); });
}

void JobQueries::follow_entrypoint(const QueryJob& query, const Reply<Job>& reply) {
  turns_.take(Purpose::look, reply, [=, this](const Turn& turn) {
    if (turn.experiment.has_live_sandbox()) check_allowed(turn.experiment, self_.settings());
    enter_sandbox(self_, turn.experiment, jobs_)
        .always([this, turn, query, reply](const Result<Notice>& notice) {
          // The server that holds the lock is destroying it, and is about to record that.
          if (!notice && is_container_gone(notice.error()) && !turn.lock) return ask_again(query, reply);
          if (!notice) return reply.fail(notice.error());
          if (*notice) reply.caller().warn(**notice);
          const auto* follower = jobs_.find(query.job_id);
          follower != nullptr ? send(*follower, query, reply) : load_job(query).answer(reply);
        });
  });
}

/// The turn settles the job if its server has died; if not, this one can only watch the store.
void JobQueries::watch_foreign_job(const QueryJob& query, const Reply<Job>& reply) {
  const auto answer_or_wait = [=, this](Job job) {
    if (job.finished() || query.intent == Intent::status || holds_awaited(job, query.output)) {
      return reply(std::move(job));
    }
    if (query.intent == Intent::cancel) throw held_by_another_server(self_.id());
    ask_again(query, reply);
  };
  turns_.take({.purpose = Purpose::watch,
               .caller = reply.caller(),
               .begin = [=, this](const Turn& /*turn*/) { load_job(query).then(reply, answer_or_wait); },
               .refuse = [=, this](const Error& /*error*/) { load_job(query).answer(reply); }});
}

}  // namespace sandbox::actors

#include "actors/experiment/job_queries.hpp"

#include "actors/experiment/waiter.hpp"
#include "actors/experiment/waking.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/jobs.hpp"

namespace sandbox::actors {
namespace {

bool waits_for_nothing(const QueryJob& query) {
  return query.intent != Intent::cancel && query.wait_seconds.value_or(query.output.wait_for ? 1 : 0) == 0;
}

}  // namespace

Task<> JobQueries::answer(QueryJob query, Reply<Job> reply) {
  constexpr std::chrono::milliseconds kPause{250};
  if (query.wait_seconds && !query.wait_until) {
    query.wait_until = self_.now() + std::chrono::seconds(*query.wait_seconds);
  }
  while (!co_await try_to_answer(query, reply)) {
    if (Waiter{query, reply}.is_leaving(self_.now() + kPause))
      co_return reply(co_await self_.read_store(store::load_job, query.job_id));
    co_await self_.sleep(kPause);
  }
}

Task<bool> JobQueries::try_to_answer(const QueryJob& query, const Reply<Job>& reply) {
  if (const auto* own = jobs_.find(query.job_id)) {
    send(*own, query, reply);
    co_return true;
  }
  auto [job, experiment] = co_await self_.read_store([query, id = self_.id()](Database& database) {
    return std::pair(store::load_job(database, query.job_id), store::load_experiment(database, id));
  });
  if (query.intent == Intent::exchange) {
    if (job.kind != JobKind::interactive) throw takes_no_input(job);
    job.shown_from = job.exchanged_bytes;
    if (job.finished() && !query.input.empty()) reply.caller().warn(kNothingTyped);
  }
  if (!job.finished()) {
    if (!job.is_lasting()) co_return co_await watch_foreign_job(query, reply);
    if (experiment.status == ExperimentStatus::creating && query.intent != Intent::cancel) {
      // No turn can be had until creation is over, and its server stores the output meanwhile.
      if (!waits_for_nothing(query) && !holds_awaited(job, query.output)) co_return false;
    } else if (waits_for_nothing(query) && experiment.is_stopped(current_time())) {
      job.warnings.emplace_back(
          "Its sandbox has stopped. It starts anew with the next command, or a call with wait_for.");
    } else {
      co_return co_await follow_lasting(query, reply);
    }
  }
  reply(std::move(job));
  co_return true;
}

Task<bool> JobQueries::follow_lasting(const QueryJob& query, const Reply<Job>& reply) {
  const auto turn = co_await turns_.take(Purpose::use, reply);
  if (turn.experiment.has_live_sandbox()) check_allowed(turn.experiment, self_.settings());
  const auto entered = co_await result_of(enter_sandbox(self_, turn.experiment, jobs_));
  // The server that holds the lock is destroying it, and is about to record that.
  if (!entered && is_container_gone(entered.error()) && !turn.lock) co_return false;
  if (const auto notice = unwrap(entered)) reply.caller().warn(*notice);
  const auto* follower = jobs_.find(query.job_id);
  follower != nullptr ? send(*follower, query, reply)
                      : self_.launch(self_.read_store(store::load_job, query.job_id), reply);
  co_return true;
}

Task<bool> JobQueries::watch_foreign_job(const QueryJob& query, const Reply<Job>& reply) {
  // The turn settles the job if its server has died; if not, this one can only watch the store.
  const auto answer_late = [&](const Error& /*cause*/) {
    self_.launch(self_.read_store(store::load_job, query.job_id), reply);
  };
  const bool had_turn =
      (co_await result_of(turns_.take(Purpose::watch, reply.caller(), answer_late))).has_value();
  auto job = co_await self_.read_store(store::load_job, query.job_id);
  if (query.intent == Intent::exchange) {
    if (job.finished()) co_return false;
    throw held_by_another_server(self_.id());
  }
  if (had_turn && !job.finished() && query.intent != Intent::status && !holds_awaited(job, query.output)) {
    if (query.intent == Intent::cancel) throw held_by_another_server(self_.id());
    co_return false;
  }
  reply(std::move(job));
  co_return true;
}

}  // namespace sandbox::actors

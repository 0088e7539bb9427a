#include "actors/experiment/waking.hpp"

#include <fmt/format.h>

#include "actors/flows/services/readiness.hpp"
#include "actors/flows/services/starting.hpp"
#include "core/base/log.hpp"
#include "core/base/text.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/jobs.hpp"

namespace sandbox::actors {
namespace {

/// Calls in quick succession share one note, so that they cost neither a write nor a round trip.
bool is_use_noted(const Experiment& experiment, const Settings& settings) {
  std::chrono::milliseconds slack = 1min;
  for (const auto limit : {experiment.idle_limit, settings.expire_after}) {
    if (limit > 0ms) slack = std::min(slack, limit / 100);
  }
  const auto now = current_time();
  return !experiment.is_stopped(now) && std::chrono::abs(now - experiment.used_at) < slack;
}

Task<> take_slot(Actor& self, const std::string& id) {
  const auto take = [id, capacity = self.settings().max_concurrent_experiments](Database& database) {
    if (const auto it = store::load_experiment(database, id); it.is_stopped(current_time()))
      store::check_capacity(database, capacity, 1, it.slots());
    store::note_use(database, id);
  };
  auto taken = co_await result_of(self.write_store(take));
  // A full disk must not keep anyone from reading their work.
  if (taken || taken.error().code == ErrorCode::storage_error) co_return;
  taken.error().message.insert(0, "This sandbox has stopped, and needs a slot to start again. ");
  throw Error(taken.error());
}

Task<Notice> wake_sandbox(Actor& self, const Experiment& experiment) {
  const bool is_noted = is_use_noted(experiment, self.settings());
  if (!is_noted) co_await take_slot(self, experiment.id);
  // The guest may be stopping at this very moment, and then the second try starts it again.
  for (int tries_left = 1;; --tries_left) {
    const auto [guest, restarted_after] = co_await self.ask_engine(Connect{ref_to(experiment)});
    if (restarted_after) co_return restart_notice(experiment, *restarted_after, self.settings());
    if (is_noted) co_return std::nullopt;
    const auto awake = co_await result_of(self.offload([guest] { guest->stay_awake(); }));
    if (awake) co_return std::nullopt;
    if (tries_left == 0) throw Error(awake.error());
  }
}

/// In their order, so that each finds those that it depends on.
Task<> wake_services(Actor& self, const Experiment& experiment, JobQueue& jobs) {
  for (auto service : experiment.services) {
    if (std::ranges::count(experiment.lasting_jobs, service.job_id) == 0 ||
        jobs.find(service.job_id) != nullptr)
      continue;
    const auto had_stopped = co_await result_of(wake_service(self, experiment, service));
    auto job = co_await self.read_store(store::load_job, service.job_id);
    if (!had_stopped && is_container_gone(had_stopped.error())) {
      job.status = JobStatus::failed;
      job.error = fmt::format("it {}. replay_experiment makes a new experiment with it.",
                              fate_of_service(had_stopped.error()));
      co_await self.write_store(store::update_job, job);
    } else if (!had_stopped) {
      // The sandbox is of use without it, and a job that fails gets a hint.
      log::warning("service_not_woken",
                   {{"experiment_id", experiment.id}, {"reason", had_stopped.error().message}});
    } else if (!job.finished()) {
      jobs.follow(experiment, std::move(job));
      if (*had_stopped) co_await await_service(self, experiment, service, {});
    }
  }
}

}  // namespace

Task<Notice> enter_sandbox(Actor& self, const Experiment& experiment, JobQueue& jobs) {
  if (!experiment.has_live_sandbox()) co_return std::nullopt;
  auto notice = co_await wake_sandbox(self, experiment);
  co_await wake_services(self, experiment, jobs);
  co_await jobs.follow_lasting(experiment, notice ? JobQueue::Start::anew : JobQueue::Start::if_need_be);
  co_return notice;
}

std::string restart_notice(const Experiment& experiment, const std::string& cause, const Settings& settings) {
  auto notice = fmt::format(
      "The sandbox had to be started again because {}: {}.", cause,
      settings.backend.restart_keeps_all_files || experiment.is_on_host()
          ? "its files are intact, but all processes are gone"
          : "its workspace is intact, but all processes and what was installed elsewhere are gone");
  if (experiment.entrypoint_job) {
    notice += fmt::format(
        " Its entrypoint starts anew unless it was seen to end: get_job_result with job_id {} and "
        "wait_for tells when it is ready.",
        *experiment.entrypoint_job);
  }
  if (!experiment.services.empty()) notice += " Its services start anew, with the data that they had saved.";
  const auto others = experiment.kept_running();
  if (!others.empty()) notice += fmt::format(" The jobs that keep running start anew: {}.", some_of(others));
  return notice;
}

}  // namespace sandbox::actors

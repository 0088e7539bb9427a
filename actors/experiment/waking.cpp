#include "actors/experiment/waking.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "store/tables/experiments.hpp"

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
    if (store::load_experiment(database, id).is_stopped(current_time()))
      store::check_capacity(database, capacity);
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

}  // namespace

Task<Notice> enter_sandbox(Actor& self, const Experiment& experiment, JobQueue& jobs) {
  if (!experiment.has_live_sandbox()) co_return std::nullopt;
  auto notice = co_await wake_sandbox(self, experiment);
  co_await jobs.follow_lasting(experiment);
  co_return notice;
}

std::string restart_notice(const Experiment& experiment, const std::string& cause, const Settings& settings) {
  auto notice = fmt::format(
      "The sandbox had to be started again because {}: {}.", cause,
      settings.backend.restart_keeps_all_files
          ? "its files are intact, but all processes are gone"
          : "its workspace is intact, but all processes and what was installed elsewhere are gone");
  if (experiment.entrypoint_job) {
    notice += fmt::format(
        " Its entrypoint starts anew unless it was seen to end: get_job_result with job_id {} and "
        "wait_for tells when it is ready.",
        *experiment.entrypoint_job);
  }
  auto others = experiment.lasting_jobs;
  std::erase(others, experiment.entrypoint_job.value_or(""));
  if (!others.empty()) notice += fmt::format(" The jobs that keep running start anew: {}.", some_of(others));
  return notice;
}

}  // namespace sandbox::actors

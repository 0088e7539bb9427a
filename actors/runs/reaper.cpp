#include "actors/runs/reaper.hpp"

#include "actors/runs/labelled.hpp"
#include "core/base/log.hpp"
#include "core/base/metrics.hpp"
#include "store/files/run_folders.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/runs.hpp"

namespace sandbox::actors {
namespace {

constexpr std::chrono::days kRunLifetime{7};

struct Due {
  Strings identifiers;
  std::vector<store::UnfinishedRun> abandoned_runs;
};

constexpr const char* kAbandoned =
    "The server stopped while this run was unfinished. Its command was killed, and is not run again.";

}  // namespace

void record_failed_run(Database& database, const std::string& run_id, const std::string& error) {
  if (store::fail_run(database, run_id, error))
    metrics::count(metrics::Counter::runs, name_of(RunState::failed));
}

Task<> Reaper::run() {
  // In one step, so that no request finds a run that seems to go on. The first sweep kills their commands.
  co_await result_of(self_.write_store([&state = self_.state_directory()](Database& database) {
    for (const auto& run : store::unfinished_runs(database)) {
      if (run.owner == state.writer_id() || !state.is_alive(run.owner))
        record_failed_run(database, run.id, kAbandoned);
    }
  }));
  for (;; co_await self_.sleep(self_.settings().runs.reaper_interval)) co_await make_round();
}

Task<> Reaper::make_round() {
  const auto find_due = [&state = self_.state_directory()](Database& database) {
    Due due{store::expired_identifiers(database, current_time())};
    for (const auto& run : store::unfinished_runs(database)) {
      if (run.owner != state.writer_id() && !state.is_alive(run.owner)) due.abandoned_runs.push_back(run);
    }
    return due;
  };
  const auto due = (co_await result_of(self_.read_store(find_due))).value_or(Due{});
  for (const auto& run : due.abandoned_runs) self_.launch(settle_abandoned(run.id, run.experiment_id));
  for (const auto& identifier : due.identifiers) self_.launch(expire(identifier));
  self_.launch(expire_by_label());
  self_.launch(remove_old_runs());
}

Task<> Reaper::settle_abandoned(std::string run_id, std::string experiment_id) {
  // That kills its command, if it has a sandbox.
  co_await result_of(self_.ask_experiment(Recover{experiment_id}));
  co_await self_.write_store(record_failed_run, run_id, kAbandoned);
}

Task<> Reaper::expire(std::string identifier) {
  // Each takes a thread and the engine's time. The next round has the rest.
  constexpr std::size_t kAtOnce = 32;
  if (expiring_.size() >= kAtOnce || !expiring_.insert(identifier).second) co_return;
  const auto deleted = co_await result_of(sandboxes_.expire(identifier));
  expiring_.erase(identifier);
  if (!deleted) {
    log::warning("sandbox_not_expired", {{"identifier", identifier}, {"reason", deleted.error().message}});
  } else if (*deleted) {
    log::info("sandbox_expired", {{"identifier", identifier}});
    metrics::count(metrics::Counter::reaper_deletes);
  }
}

Task<> Reaper::expire_by_label() {
  if (std::exchange(is_listing_, true)) co_return;
  const auto containers = co_await result_of(list_labelled(self_, std::nullopt));
  is_listing_ = false;
  for (const auto& it : unwrap(containers)) {
    if (has_expired_by_label(it, current_time())) self_.launch(expire(it.labelled.value().identifier));
  }
}

Task<> Reaper::remove_old_runs() {
  if (std::exchange(is_removing_, true)) co_return;
  while (is_removing_) is_removing_ = co_await result_of(remove_some_runs()) == true;
}

Task<bool> Reaper::remove_some_runs() {
  const auto& settings = self_.settings().runs;
  const auto runs = co_await self_.read_store([&settings](Database& database) {
    return store::runs_to_remove(database, current_time() - kRunLifetime, settings.max_runs);
  });
  if (runs.empty()) co_return false;
  // The files first: without its row, nobody would know of a folder.
  co_await self_.offload([runs, &settings] {
    for (const auto& run : runs) store::remove_run_folder(run, settings);
  });
  co_await self_.write_store(store::remove_runs, runs);
  co_return true;
}

}  // namespace sandbox::actors

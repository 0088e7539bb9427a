#include "actors/runs/reaper.hpp"

#include "core/log.hpp"
#include "core/metrics.hpp"
#include "store/experiments.hpp"
#include "store/run_folders.hpp"
#include "store/runs.hpp"

namespace sandbox::actors {
namespace {

using store::Database;

constexpr std::chrono::days kRunLifetime{7};

void fail_one(Database& database, const std::string& run_id, const std::string& error) {
  if (store::fail_run(database, run_id, error))
    metrics::count(metrics::Counter::runs, name_of(RunState::failed));
}

struct Due {
  std::vector<std::string> identifiers;
  std::vector<store::UnfinishedRun> abandoned_runs;
};

constexpr const char* kAbandoned =
    "The server stopped while this run was unfinished. Its command was killed, and is not run again.";

}  // namespace

Pending<Done> fail_run(Actor& self, const std::string& run_id, const std::string& error) {
  return self.write_store([run_id, error](Database& database) { fail_one(database, run_id, error); });
}

void Reaper::start() {
  // In one step, so that no request finds a run that seems to go on. The first sweep kills their commands.
  self_
      .write_store([&state = self_.state_directory()](Database& database) {
        for (const auto& run : store::unfinished_runs(database)) {
          if (run.owner == state.writer_id() || !state.is_alive(run.owner))
            fail_one(database, run.id, kAbandoned);
        }
      })
      .always([this](const Result<Done>& /*a later round tries again*/) { make_round(); });
}

void Reaper::make_round() {
  const auto find_due = [&state = self_.state_directory()](Database& database) {
    Due due{store::expired_identifiers(database, current_time())};
    for (const auto& run : store::unfinished_runs(database)) {
      if (run.owner != state.writer_id() && !state.is_alive(run.owner)) due.abandoned_runs.push_back(run);
    }
    return due;
  };
  self_.read_store(find_due).always([this](const Result<Due>& found) {
    const auto due = found.value_or(Due{});
    for (const auto& run : due.abandoned_runs) {
      // That kills its command, if it has a sandbox.
      self_.ask_experiment(Recover{run.experiment_id}).always([this, run](const Result<Done>& /*recovered*/) {
        fail_run(self_, run.id, kAbandoned).answer(Reply<Done>::ignored());
      });
    }
    for (const auto& identifier : due.identifiers) expire(identifier);
    if (self_.settings().profile == Profile::sandboxd) expire_by_label();
    remove_old_runs();
    self_.after(self_.settings().runs.reaper_interval, [this] { make_round(); });
  });
}

void Reaper::expire(const std::string& identifier) {
  // Each takes a thread and the engine's time. The next round has the rest.
  constexpr std::size_t kAtOnce = 32;
  if (expiring_.size() >= kAtOnce || !expiring_.insert(identifier).second) return;
  sandboxes_.expire(identifier).always([this, identifier](const Result<bool>& deleted) {
    expiring_.erase(identifier);
    if (!deleted) {
      log::warning("sandbox_not_expired", {{"identifier", identifier}, {"reason", deleted.error().message}});
    } else if (*deleted) {
      log::info("sandbox_expired", {{"identifier", identifier}});
      metrics::count(metrics::Counter::reaper_deletes);
    }
  });
}

void Reaper::expire_by_label() {
  if (std::exchange(is_listing_, true)) return;
  self_.ask(self_.runtime().docker_client(), ListLabelled{})
      .always([this](const Result<std::vector<EngineObject>>& objects) {
        is_listing_ = false;
        if (!objects) return;
        for (const auto& object : *objects) {
          if (has_expired_by_label(object, current_time())) expire(object.labelled.value().identifier);
        }
      });
}

void Reaper::remove_old_runs() {
  if (std::exchange(is_removing_, true)) return;
  const auto& settings = self_.settings().runs;
  const auto remove = [this, &settings](const Reply<bool>& reply) {
    const auto find = [&settings](Database& database) {
      return store::runs_to_remove(database, current_time() - kRunLifetime, settings.max_runs);
    };
    self_.read_store(find).then(reply, [=, this, &settings](std::vector<Run> runs) {
      if (runs.empty()) return reply(false);
      // The files first: without its row, nobody would know of a folder.
      self_
          .offload([runs, &settings] {
            for (const auto& run : runs) store::remove_run_folder(run, settings);
          })
          .then(reply, [=, this](Done /*removed*/) {
            self_
                .write_store([runs](Database& database) {
                  store::remove_runs(database, runs);
                  return true;
                })
                .answer(reply);
          });
    });
  };
  Pending<bool>(self_, remove).always([this](const Result<bool>& removed_some) {
    is_removing_ = false;
    if (removed_some.value_or(false)) remove_old_runs();
  });
}

}  // namespace sandbox::actors

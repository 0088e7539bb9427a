#include "actors/tasks/snapshots.hpp"

#include <fmt/format.h>

#include "actors/tasks/edit_survey.hpp"
#include "actors/tasks/in_sandbox.hpp"
#include "actors/tasks/queries.hpp"
#include "core/log.hpp"
#include "store/snapshots.hpp"
#include "store/trees.hpp"
#include "workspace/stamps.hpp"

namespace sandbox::actors {
namespace {

using store::Database;
using Strings = std::vector<std::string>;

void hold_lock(Actor& self, const Snapshot& snapshot) {
  auto lock = self.state_directory().try_lock(snapshot.id);
  if (!lock) throw internal_error(std::runtime_error("a new snapshot's id is taken"));
  self.keep(std::move(lock));
}

/// If the sandbox cannot tell, none is known to be, and its copies only have more to read.
Pending<std::string> find_untouched(Actor& self, const Experiment& source) {
  return {
      self, [&self, source](Reply<std::string> reply) {
        self.read_store([id = source.id](Database& database) {
              return std::make_shared<const Baseline>(
                  store::load_baseline(database, id).value_or(Baseline{}));
            })
            .then(reply, [&self, source, reply](std::shared_ptr<const Baseline> baseline) {
              in_sandbox(
                  self, source,
                  [baseline, &settings = self.settings()](Guest& guest) {
                    return workspace::find_untouched(*baseline, guest, settings);
                  },
                  IfStopped::fail)
                  .always([count = baseline->entries.size(), reply](const Result<std::string>& untouched) {
                    reply(untouched.value_or(std::string(count, 0)));
                  });
            });
      }};
}

/// Makes the image for a stored snapshot, and stores how that went.
Pending<Snapshot> save(Actor& self, const Snapshot& snapshot) {
  return {self, [&self, source = snapshot.source, id = snapshot.id](Reply<Snapshot> reply) {
            const auto done = self.resume_with<Snapshot>([&self, id, reply](const Result<Snapshot>& saved) {
              if (saved) return reply(saved);
              self.write_store([id, error = saved.error().message](Database& database) {
                    store::fail_snapshot(database, id, error);
                  })
                  .always([saved, reply](const Result<Done>& /*its lock tells too*/) { reply(saved); });
            });
            const auto complete = [=, &self](const SavedSnapshot& saved) {
              find_untouched(self, source).then(done, [=, &self](const std::string& untouched) {
                self.write_store([=](Database& database) {
                      store::complete_snapshot(database, id, saved, untouched);
                      return store::load_snapshot(database, id);
                    })
                    .answer(done);
              });
            };
            // Copying reads every file, so the sandbox first notes which of its edits are still unread.
            survey_edits(self, source).always([=, &self](const auto& /*a stopped one has its last notes*/) {
              self.ask(self.runtime().docker_client(), SaveSnapshot{source, id}).then(done, complete);
            });
          }};
}

/// A reply for each fork. Once all have their answer, so has `reply`.
std::vector<Reply<Created>> gather_forks(Actor& self, const Strings& objectives,
                                         const Reply<std::vector<Created>>& reply) {
  const auto results = std::make_shared<std::map<std::size_t, Result<Created>>>();
  const auto answer = [=, &self] {
    std::vector<Created> forks;
    for (auto& [index, result] : *results) {
      if (result) forks.push_back(*result);
    }
    if (forks.empty()) return reply.fail(results->at(0).error());
    // Those that were quick are ready, and their ids reach nobody.
    if (reply.caller().cancellation.stop_requested()) {
      for (const auto& made : forks)
        self.ask_experiment(Destroy{made.experiment.id}).answer(Reply<Destroyed>::ignored());
    }
    for (const auto& [index, result] : *results) {
      if (result) continue;
      reply.caller().warn(fmt::format("The fork for '{}' was not made. {}",
                                      abbreviate(objectives.at(index), 80), result.error().message));
    }
    reply(std::move(forks));
  };
  std::vector<Reply<Created>> replies;
  replies.reserve(objectives.size());
  for (std::size_t index = 0; index < objectives.size(); ++index) {
    replies.push_back(self.resume_with<Created>(
        [results, index, count = objectives.size(), answer](Result<Created> result) {
          results->emplace(index, std::move(result));
          if (results->size() == count) answer();
        },
        {.cancellation = reply.caller().cancellation, .deadline = reply.caller().deadline}));
  }
  return replies;
}

void fork(Actor& self, const Snapshot& snapshot, const Strings& objectives, const Strings& variables,
          const Reply<std::vector<Created>>& reply) {
  std::vector<ExperimentPlan> plans;
  for (const auto& objective : objectives)
    plans.push_back(plan_fork(snapshot, objective, variables, self.settings()));
  // They must not be made if their ids can reach nobody.
  if (reply.answered() || reply.caller().cancellation.stop_requested()) return;
  EnrolAll enrolment{.also = [snapshot](Database& database) { store::add_snapshot(database, snapshot, 0); }};
  for (auto& created : gather_forks(self, objectives, reply)) {
    enrolment.plans.emplace_back(std::move(plans.at(enrolment.plans.size())), std::move(created));
  }
  self.ask(self.runtime().registry(), std::move(enrolment))
      .then(reply, [&self, snapshot, reply](Done /*stored*/) {
        reply.caller().report("Copying the sandbox's files");
        save(self, snapshot).then(reply, [reply](const Snapshot& /*saved*/) {
          reply.caller().report("Starting the forks");
        });
      });
}

void look_again(Actor& self, const std::string& id, const Reply<Snapshot>& reply) {
  constexpr std::chrono::milliseconds kPause{20};
  // First, since whoever saves it lets go of the lock only after storing the outcome.
  const bool has_no_maker = self.state_directory().try_lock(id) != nullptr;
  self.read_store([id](Database& database) { return store::load_snapshot(database, id); })
      .then(reply, [=, &self](Snapshot snapshot) {
        if (snapshot.size_bytes) return reply(std::move(snapshot));
        if (!snapshot.error && !has_no_maker && !reply.caller().cancellation.stop_requested()) {
          self.after(kPause, [=, &self] { attempt(reply, [&] { look_again(self, id, reply); }); });
          return;
        }
        throw Error(ErrorCode::sandbox_startup_failed,
                    fmt::format("The files of {} were not copied. {}", snapshot.source.id,
                                snapshot.error.value_or("That was interrupted: try again.")),
                    {{"snapshot", id}});
      });
}

/// Its row goes first: from then on nothing can start from it, and if its image stays, a sweep finds that
/// unclaimed.
void release_each(Actor& self, Strings ids, Strings failures, const Reply<Strings>& reply) {
  if (ids.empty()) return reply(std::move(failures));
  const auto id = ids.front();
  ids.erase(ids.begin());
  const auto lock = self.state_directory().try_lock(id);
  self.write_store([id, lock](Database& database) { return lock && store::forget_if_spent(database, id); })
      .then(reply, [=, &self](bool is_forgotten) {
        if (!is_forgotten) return release_each(self, ids, failures, reply);
        self.ask(self.runtime().docker_client(), RemoveEngineObject{{EngineObject::Kind::snapshot, id}})
            .always(
                [&self, id, ids, failures = Strings(failures), reply](const Result<Done>& removed) mutable {
                  if (!removed) {
                    log::warning("snapshot_not_removed",
                                 {{"snapshot_id", id}, {"reason", removed.error().message}});
                    failures.push_back(fmt::format("The image of {} is left for the next prune. {}", id,
                                                   removed.error().message));
                  }
                  attempt(reply, [&] { release_each(self, ids, failures, reply); });
                });
      });
}

}  // namespace

void check_at_rest(const Experiment& source) {
  if (source.status != ExperimentStatus::running) return;
  throw Error(ErrorCode::experiment_busy,
              fmt::format("A job is running in {}, and a copy would have its files half written. Wait for it "
                          "with get_job_result, "
                          "or stop it with cancel_job; sandbox://experiments/{}/logs has its id.",
                          source.id, source.id),
              {{"experiment_id", source.id}, {"status", name_of(source.status)}});
}

void perform(Actor& self, const Experiment& source, const TakeSnapshot& request,
             const Reply<Snapshot>& reply) {
  const auto snapshot = plan_snapshot(source, request.name);
  if (reply.answered()) return;
  hold_lock(self, snapshot);
  self.write_store([snapshot, most = self.settings().max_snapshots](Database& database) {
        store::add_snapshot(database, snapshot, most);
      })
      .then(reply, [&self, snapshot, reply](Done /*stored*/) {
        const auto& deadline = reply.caller().deadline;
        const auto timer = deadline ? self.at(*deadline, [=] { reply(snapshot); }) : 0;
        reply.caller().report("Copying the sandbox's files");
        save(self, snapshot).always([&self, timer, reply](const Result<Snapshot>& saved) {
          // It may have replaced another.
          release_snapshots(self).always([&self, timer, saved, reply](const auto& /*left to the sweep*/) {
            self.cancel(timer);
            reply(saved);
          });
        });
      });
}

void perform(Actor& self, const Experiment& source, const Fork& request,
             const Reply<std::vector<Created>>& reply) {
  auto snapshot = plan_snapshot(source, std::nullopt);
  snapshot.is_retired = true;
  hold_lock(self, snapshot);
  if (source.environment_keys.empty()) return fork(self, snapshot, request.objectives, {}, reply);
  in_sandbox(self, source, [](Guest& guest) {
    return guest.read_environment();
  }).then(reply, [=, &self](const Strings& variables) {
    fork(self, snapshot, request.objectives, variables, reply);
  });
}

void perform(Actor& self, const RemoveSnapshot& request, const ReplyTo<RemoveSnapshot>& reply) {
  self.write_store([id = request.id](Database& database) {
        store::retire_snapshot(database, id);
        return store::load_snapshot(database, id);
      })
      .then(reply, [&self, reply](const Snapshot& snapshot) {
        release_snapshots(self).then(reply, [snapshot, reply](const Strings& failures) {
          for (const auto& failure : failures) reply.caller().warn(failure);
          reply(snapshot);
        });
      });
}

Pending<Snapshot> await_snapshot(Actor& self, const std::string& id) {
  return {self, [&self, id](const Reply<Snapshot>& reply) { look_again(self, id, reply); }};
}

Pending<Strings> release_snapshots(Actor& self) {
  return {self, [&self](Reply<Strings> reply) {
            self.read_store(store::spent_snapshots).then(reply, [&self, reply](Strings ids) {
              release_each(self, std::move(ids), {}, reply);
            });
          }};
}

}  // namespace sandbox::actors

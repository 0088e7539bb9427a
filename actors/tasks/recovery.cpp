#include "actors/tasks/recovery.hpp"

#include "actors/tasks/host_writes.hpp"
#include "actors/tasks/in_sandbox.hpp"
#include "actors/tasks/snapshots.hpp"
#include "actors/tasks/stored_contents.hpp"
#include "actors/tasks/survey.hpp"
#include "core/ids.hpp"
#include "core/log.hpp"
#include "store/experiments.hpp"
#include "store/jobs.hpp"
#include "store/snapshots.hpp"
#include "store/trees.hpp"

namespace sandbox::actors {
namespace {

using store::Database;
using Objects = std::vector<EngineObject>;

Experiment mark_interrupted(Database& database, Experiment experiment) {
  store::fail_unfinished_jobs(database, experiment.id,
                              "The server stopped while this job was unfinished, or could not store its "
                              "result. It was killed, and is not run again.");
  if (experiment.status == ExperimentStatus::creating) {
    experiment.error = "The server stopped during creation.";
    store::update_experiment(database, experiment);
  }
  return store::transition(database, experiment.id, ExperimentStatus::failed,
                           "the server stopped with work in flight");
}

/// It has no record yet, and its server holds its lock.
bool is_spare(const store::StateDirectory& state, const EngineObject& object) {
  return id_number(object.experiment_id, kExperimentPrefix) && !state.try_lock(object.experiment_id);
}

/// Needs a writing transaction, so that no spare gets its record meanwhile.
bool is_claimed(Database& database, const store::StateDirectory& state, const EngineObject& object) {
  if (object.kind == EngineObject::Kind::snapshot) return store::has_snapshot(database, object.id);
  const auto experiment = store::find_experiment(database, object.experiment_id);
  // The sandboxd profile goes by labels alone, and its reaper sees to these.
  if (!experiment) return object.labelled || is_spare(state, object);
  // Its container is not on record yet. If its creator is dead, recovery removes that.
  if (experiment->status == ExperimentStatus::creating) return true;
  return experiment->has_live_sandbox() &&
         (object.kind != EngineObject::Kind::container || object.is_courier ||
          object.id == experiment->sandbox->container_id);
}

/// One at a time, since a network can go only after its container.
void remove_each(Actor& self, Objects objects, std::int64_t count, const Reply<std::int64_t>& done) {
  if (objects.empty()) return done(count);
  const auto object = objects.front();
  objects.erase(objects.begin());
  self.ask(self.runtime().docker_client(), RemoveEngineObject{object})
      .always([&self, object, objects, count, done](Result<Done> removed) {
        if (removed) log::info("orphan_removed", {{"engine_id", object.id}});
        if (!removed) {
          log::warning("orphan_not_removed", {{"engine_id", object.id}, {"reason", removed.error().message}});
        }
        remove_each(self, objects, count + (removed ? 1 : 0), done);
      });
}

void retry_removal(Actor& self, const std::string& experiment_id, int tries_left) {
  if (tries_left == 0) return;
  self.after(std::chrono::seconds(10), [=, &self] {
    self.ask(self.runtime().docker_client(), RemoveSandbox{experiment_id})
        .always([=, &self](const Result<bool>& removed) {
          if (!removed) retry_removal(self, experiment_id, tries_left - 1);
        });
  });
}

Objects pick_orphans(Database& database, const store::StateDirectory& state, const Objects& objects,
                     Timestamp listed_at) {
  Objects orphans;
  for (const auto& object : objects) {
    if (!is_claimed(database, state, object)) {
      orphans.push_back(object);
    } else if (object.is_stopped) {
      // As after a reboot. It holds no slot from now on.
      store::note_stopped(database, object.experiment_id, listed_at);
    }
  }
  return orphans;
}

/// One at a time, since each sandbox is started to save its patch.
void expire_each(Actor& self, std::vector<std::string> ids, Timestamp unused_since, const Reply<Done>& done) {
  if (ids.empty()) return done(Done{});
  const auto id = ids.back();
  ids.pop_back();
  route(self.runtime().registry(), Destroy{.experiment_id = id, .unused_since = unused_since},
        self.resume_with<Destroyed>([=, &self](const Result<Destroyed>& destroyed) {
          destroyed ? log::info("experiment_expired", {{"experiment_id", id}})
                    : log::warning("experiment_not_expired",
                                   {{"experiment_id", id}, {"reason", destroyed.error().message}});
          expire_each(self, ids, unused_since, done);
        }));
}

void expire_unused(Actor& self, const Reply<Done>& done) {
  const auto life = self.settings().expire_after;
  const auto since = life.count() == 0 ? Timestamp() : current_time() - life;
  self.write_store([since](Database& database) {
        for (const auto& id : store::snapshots_unused_since(database, since))
          store::retire_snapshot(database, id);
        store::forget_unused_trees(database);
        return store::sandboxes_unused_since(database, since);
      })
      .then(done, [&self, since, done](const std::vector<std::string>& ids) {
        release_snapshots(self).then(
            done, [=, &self](const auto& /*logged*/) { expire_each(self, ids, since, done); });
      });
}

}  // namespace

Pending<Experiment> recover(Actor& parent, const Experiment& experiment) {
  return parent.task<Experiment>("recovery", [experiment](Actor& self, Reply<Experiment> reply) {
    log::warning("recovering_experiment", {{"experiment_id", experiment.id}});
    // Even if the engine is away: a guest ends commands that nobody attends, and a sweep removes orphans.
    const auto mark = [&self, experiment, reply](const auto& /*outcome*/) {
      self.write_store([experiment](Database& database) { return mark_interrupted(database, experiment); })
          .answer(reply);
    };
    if (experiment.identifier && !experiment.sandbox && self.settings().profile == Profile::sandboxd) {
      // Its container may have taken over another's files. With no record, its labels speak for it.
      self.write_store([id = experiment.id](Database& database) { store::forget_experiment(database, id); })
          .then(reply,
                [id = experiment.id, reply](Done /*forgotten*/) { reply.fail(experiment_not_found(id)); });
    } else if (experiment.sandbox) {
      in_sandbox(self, experiment, [](Guest& guest) { guest.kill_commands(); }, IfStopped::fail).always(mark);
    } else {
      self.ask(self.runtime().docker_client(), RemoveSandbox{experiment.id}).always(mark);
    }
  });
}

void remove_when_possible(Runtime& runtime, const std::string& experiment_id) {
  send(runtime.registry(),
       StartTask{"removal", [experiment_id](Actor& self) { retry_removal(self, experiment_id, 30); }});
}

Pending<Objects> find_orphans(Actor& self) {
  return {self, [&self, listed_at = current_time()](Reply<Objects> reply) {
            // A record is stored before its container is made, so list first: then no new sandbox can look
            // unclaimed.
            self.ask(self.runtime().docker_client(), ListEngineObjects{})
                .then(reply, [=, &self](Objects objects) {
                  self.write_store([=, &state = self.state_directory()](Database& database) {
                        return pick_orphans(database, state, objects, listed_at);
                      })
                      .answer(reply);
                });
          }};
}

Pending<std::int64_t> remove_orphans(Actor& self, Objects orphans) {
  return {self, [&self, orphans = std::move(orphans)](Reply<std::int64_t> reply) {
            remove_each(self, orphans, 0, reply);
          }};
}

std::chrono::milliseconds sweep_interval(const Settings& settings) {
  const std::chrono::milliseconds usual = std::chrono::minutes(10);
  return settings.expire_after.count() == 0 ? usual : std::min(usual, settings.expire_after / 2);
}

void sweep(Actor& self) {
  const Reply<Done> done([](const Result<Done>& result) {
    result ? log::info("sweep_ended") : log::warning("sweep_failed", {{"reason", result.error().message}});
  });
  self.read_store(store::experiments_in_flight).then(done, [&self](std::vector<std::string> ids) {
    for (const auto& id : ids) route(self.runtime().registry(), Recover{id}, Reply<Done>::ignored());
  });
  const auto tidy_engine = [&self, done](std::int64_t /*freed_bytes*/) {
    find_orphans(self).then(done, [&self, done](Objects orphans) {
      remove_orphans(self, std::move(orphans)).then(done, [&self, done](std::int64_t /*removed*/) {
        self.read_store(store::list_with_sandbox).then(done, [&self, done](std::vector<Experiment> live) {
          catch_up(self, std::move(live)).then(done, [&self, done](const auto& /*gone*/) {
            expire_unused(self, done);
          });
        });
      });
    });
  };
  settle_applies(self).always([&self, done, tidy_engine](const auto& /*logged*/) {
    self.offload([&state = self.state_directory()] { state.remove_abandoned_drafts(); })
        .then(done, [&self, done, tidy_engine](Done /*removed*/) {
          remove_unused_contents(self).then(done, tidy_engine);
        });
  });
}

}  // namespace sandbox::actors

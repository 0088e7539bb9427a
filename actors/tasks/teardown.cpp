#include "actors/tasks/teardown.hpp"

#include "actors/tasks/sandbox_tasks.hpp"
#include "actors/tasks/snapshots.hpp"
#include "core/log.hpp"
#include "store/experiments.hpp"
#include "store/jobs.hpp"
#include "store/reports.hpp"
#include "store/trees.hpp"

namespace sandbox::actors {
namespace {

using store::Database;
using Warnings = std::vector<std::string>;

Pending<Done> store_destroy_step(Actor& self, const std::string& id, std::optional<DestroyStep> step,
                                 const Warnings& warnings = {}) {
  return self.write_store([id, step, warnings](Database& database) {
    store::note_destroy_step(database, id, step);
    if (!warnings.empty()) store::add_warnings(database, id, warnings);
  });
}

void remove_sandbox(Actor& self, const Experiment& experiment, bool is_blind, const Warnings& earlier,
                    const Reply<TornDown>& reply) {
  self.offload([&state = self.state_directory()] { state.flush({}); })
      .then(reply, [=, &self](Done /*on disk*/) {
        self.ask(self.runtime().docker_client(), RemoveSandbox{experiment.id}).then(reply, [=](bool removed) {
          auto warnings = earlier;
          if (!removed && is_blind) {
            warnings.push_back("Its container was not found. If it is still on " +
                               experiment.sandbox->engine +
                               ", a server or a prune that uses that engine removes it.");
          }
          reply(TornDown{removed, warnings});
        });
      });
}

void save_and_remove(Actor& self, const Experiment& experiment, const Reply<TornDown>& reply) {
  const auto keep_sandbox = [reply](Error error) {
    error.message +=
        " The sandbox was kept, since its changes could not be saved; pass discard_changes to destroy it "
        "anyway.";
    reply.fail(error);
  };
  final_changes(self, experiment).always([=, &self](const Result<FullChanges>& final) {
    if (!final) return keep_sandbox(final.error());
    store_destroy_step(self, experiment.id, DestroyStep::removing, final->warnings)
        .always([=, &self, warnings = final->warnings](const Result<Done>& stored) {
          stored ? remove_sandbox(self, experiment, false, warnings, reply) : keep_sandbox(stored.error());
        });
  });
}

Pending<Experiment> reload(Actor& self, const std::string& id) {
  return self.read_store([id](Database& database) { return store::load_experiment(database, id); });
}

}  // namespace

Pending<Done> begin_destroy(Actor& self, const Experiment& experiment, const Destroy& request) {
  return {
      self,
      [&self, id = experiment.id, has_sandbox = experiment.sandbox.has_value(), request](Reply<Done> reply) {
        if (!has_sandbox) return reply(Done{});
        store_destroy_step(self, id, request.discard_changes ? DestroyStep::removing : DestroyStep::saving)
            .always([request, reply](const Result<Done>& stored) {
              // The sandbox may be what has filled the disk.
              reply(request.discard_changes ? Done{} : stored);
            });
      }};
}

Pending<TornDown> tear_down(Actor& parent, const Experiment& experiment, const Destroy& request) {
  return parent.task<TornDown>("teardown", [experiment, request](Actor& self, Reply<TornDown> reply) {
    if (!experiment.sandbox) return reply(TornDown{});
    const auto done =
        self.resume_with<TornDown>([&self, id = experiment.id, reply](const Result<TornDown>& result) {
          if (result) return reply(result);
          store_destroy_step(self, id, std::nullopt).always([result, reply](const Result<Done>& /*stored*/) {
            reply(result);
          });
        });
    if (!request.discard_changes) return save_and_remove(self, experiment, done);
    remove_sandbox(self, experiment, true,
                   {"The changes are those of the last look: later ones were discarded on request."}, done);
  });
}

Pending<Report> record_destroyed(Actor& self, const Experiment& experiment, const std::string& reason,
                                 const Warnings& warnings) {
  const auto record = [id = experiment.id, reason, warnings](Database& database) {
    store::transition(database, id, ExperimentStatus::destroyed, reason);
    store::note_destroy_step(database, id, std::nullopt);
    store::cancel_entrypoint(database, id);
    store::forget_stamps(database, id);
    store::add_warnings(database, id, warnings);
    return store::load_last_report(database, id);
  };
  return {self, [&self, record, is_copy = experiment.snapshot_id.has_value()](Reply<Report> reply) {
            self.write_store(record).then(reply, [&self, is_copy, reply](const Report& report) {
              if (!is_copy) return reply(report);
              release_snapshots(self).always(
                  [report, reply](const auto& /*left to the sweep*/) { reply(report); });
            });
          }};
}

Pending<Experiment> finish_destroy(Actor& parent, const Experiment& experiment) {
  return parent.task<Experiment>("teardown", [experiment](Actor& self, Reply<Experiment> reply) {
    log::warning("finishing_destroy", {{"experiment_id", experiment.id}});
    const auto& id = experiment.id;
    const auto done = self.resume_with<TornDown>([=, &self](const Result<TornDown>& removal) {
      if (removal) {
        return record_destroyed(self, experiment, "the server stopped during the destroy", removal->warnings)
            .always(
                [=, &self](const Result<Report>& /*else tried again*/) { reload(self, id).answer(reply); });
      }
      const auto& error = removal.error();
      log::warning("destroy_not_finished", {{"experiment_id", id}, {"reason", error.message}});
      // The next call tries again.
      if (error.code == ErrorCode::docker_unavailable || may_pass(error))
        return reload(self, id).answer(reply);
      store_destroy_step(self, id, std::nullopt,
                         {"A destroy was cut short, and could not be finished. " + error.message})
          .always([=, &self](const Result<Done>& /*stored*/) { reload(self, id).answer(reply); });
    });
    experiment.destroy_step == DestroyStep::saving ? save_and_remove(self, experiment, done)
                                                   : remove_sandbox(self, experiment, false, {}, done);
  });
}

}  // namespace sandbox::actors

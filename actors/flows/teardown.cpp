#include "actors/flows/teardown.hpp"

#include "actors/flows/history.hpp"
#include "actors/flows/snapshots.hpp"
#include "actors/flows/stored_contents.hpp"
#include "actors/flows/visits.hpp"
#include "core/base/log.hpp"
#include "project/changes/side_files.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/jobs.hpp"
#include "store/tables/reports.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

Pending<Done> store_destroy_step(Actor& self, const std::string& id, std::optional<DestroyStep> step,
                                 const Strings& warnings = {}) {
  return self.write_store([id, step, warnings](Database& database) {
    store::note_destroy_step(database, id, step);
    if (!warnings.empty()) store::add_warnings(database, id, warnings);
  });
}

Task<TornDown> remove_sandbox(Actor& self, const Experiment& experiment, Strings warnings) {
  co_await flush_store(self);
  RemoveSandbox removal{experiment.id};
  // Services stop with their sandbox, and take their time over it.
  if (experiment.services.empty()) removal.image = experiment.base_image;
  co_return {co_await self.ask_engine(std::move(removal)), std::move(warnings)};
}

Task<Strings> save_patch(Actor& self, const Experiment& experiment) {
  // Side files are only for an apply.
  auto final = co_await patch_changes(
      self, {experiment, true},
      experiment.project_path ? project::Keep::side_files_too : project::Keep::everything);
  append(final.warnings, project::side_file_warnings(final.changes));
  append(final.warnings, (co_await save_commits(self, experiment, IfStopped::start)).warnings);
  append(final.warnings, co_await warn_of_unreached(self, experiment.id));
  co_await store_destroy_step(self, experiment.id, DestroyStep::removing, final.warnings);
  co_return final.warnings;
}

Task<TornDown> save_and_remove(Actor& self, const Experiment& experiment) {
  auto warnings = co_await result_of(save_patch(self, experiment));
  if (!warnings) {
    warnings.error().message +=
        " The sandbox was kept, since its changes could not be saved; pass discard_changes to destroy it "
        "anyway.";
  }
  co_return co_await remove_sandbox(self, experiment, unwrap(std::move(warnings)));
}

Task<TornDown> discard_and_remove(Actor& self, const Experiment& experiment) {
  auto removal = co_await remove_sandbox(
      self, experiment, {"The changes are those of the last save: later ones were discarded on request."});
  if (!removal.container_removed) {
    removal.warnings.push_back("Its container was not found. If it is still on " +
                               experiment.sandbox->engine +
                               ", a server or a prune that uses that engine removes it.");
  }
  co_return removal;
}

}  // namespace

Task<> begin_destroy(Actor& self, const Experiment& experiment, const Destroy& request) {
  if (!experiment.sandbox) co_return;
  const auto stored = co_await result_of(store_destroy_step(
      self, experiment.id, request.discard_changes ? DestroyStep::removing : DestroyStep::saving));
  // The sandbox may be what has filled the disk.
  if (!request.discard_changes) unwrap(stored);
}

Task<TornDown> tear_down(Actor& self, const Experiment& experiment, const Destroy& request) {
  if (!experiment.sandbox) co_return {};
  auto removal = co_await result_of(request.discard_changes ? discard_and_remove(self, experiment)
                                                            : save_and_remove(self, experiment));
  if (!removal) co_await result_of(store_destroy_step(self, experiment.id, std::nullopt));
  co_return unwrap(std::move(removal));
}

Task<Report> record_destroyed(Actor& self, const Experiment& experiment, const std::string& reason,
                              const Strings& warnings) {
  auto report = co_await self.write_store([id = experiment.id, reason, warnings](Database& database) {
    store::transition(database, id, ExperimentStatus::destroyed, reason);
    store::note_destroy_step(database, id, std::nullopt);
    store::cancel_lasting_jobs(database, id);
    store::forget_stamps(database, id);
    store::add_warnings(database, id, warnings);
    return store::load_last_report(database, id);
  });
  // A failure here is left to the sweep.
  if (experiment.snapshot_id) co_await result_of(release_snapshots(self));
  co_return report;
}

Task<Experiment> finish_destroy(Actor& self, const Experiment& experiment) {
  const auto& id = experiment.id;
  log::warning("finishing_destroy", {{"experiment_id", id}});
  const auto removal = co_await result_of(experiment.destroy_step == DestroyStep::saving
                                              ? save_and_remove(self, experiment)
                                              : remove_sandbox(self, experiment, {}));
  // The next call tries again after any failure that can pass.
  if (removal) {
    co_await result_of(
        record_destroyed(self, experiment, "the server stopped during the destroy", removal->warnings));
  } else {
    const auto& error = removal.error();
    log::warning("destroy_not_finished", {{"experiment_id", id}, {"reason", error.message}});
    if (error.code != ErrorCode::docker_unavailable && !may_pass(error)) {
      co_await result_of(store_destroy_step(
          self, id, std::nullopt, {"A destroy was cut short, and could not be finished. " + error.message}));
    }
  }
  co_return co_await self.read_store(store::load_experiment, id);
}

}  // namespace sandbox::actors

#include "actors/flows/recovery.hpp"

#include "actors/flows/in_sandbox.hpp"
#include "core/base/log.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/jobs.hpp"

namespace sandbox::actors {
namespace {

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

Task<> keep_trying_to_remove(Actor& self, std::string experiment_id) {
  for (int tries_left = 30; tries_left > 0; --tries_left) {
    co_await self.sleep(std::chrono::seconds(10));
    if (co_await result_of(self.ask_engine(RemoveSandbox{experiment_id}))) break;
  }
}

}  // namespace

Task<Experiment> recover(Actor& self, const Experiment& experiment) {
  const auto& id = experiment.id;
  log::warning("recovering_experiment", {{"experiment_id", id}});
  if (experiment.identifier && !experiment.sandbox && self.settings().runs.goes_by_labels) {
    // Its container may have taken over another's files. With no record, its labels speak for it.
    co_await self.write_store(store::forget_experiment, id);
    throw experiment_not_found(id);
  }
  // The engine may be away: a guest ends commands that nobody attends, and a sweep removes orphans.
  if (experiment.sandbox) {
    co_await result_of(in_sandbox(self, experiment, &Guest::kill_commands, IfStopped::fail));
  } else {
    co_await result_of(self.ask_engine(RemoveSandbox{id}));
  }
  co_return co_await self.write_store(mark_interrupted, experiment);
}

void remove_when_possible(Runtime& runtime, const std::string& experiment_id) {
  const auto remove = [experiment_id](Actor& self) {
    self.launch(keep_trying_to_remove(self, experiment_id));
  };
  send(runtime.registry(), StartChild{"removal", remove});
}

}  // namespace sandbox::actors

#include "actors/runs/trial.hpp"

#include "core/ids.hpp"
#include "core/policy/runs.hpp"

namespace sandbox::actors {

Pending<Done> try_run_settings(Actor& self) {
  return {self, [&self](const Reply<Done>& reply) {
            // Under an identifier of its own, so that no server takes it for a real one by its labels.
            const auto identifier = "trial-" + new_uuid().substr(0, 8);
            const auto plan = plan_named_sandbox(identifier, std::chrono::minutes(1), self.settings());
            const auto& experiment = plan.experiment;
            // Keeps sweeps away, as from a spare. If this server dies, the next sweep removes it.
            const auto lock = self.state_directory().try_lock(experiment.id);
            const auto clear_up = [&self, id = experiment.id, lock, reply](const Result<NewSandbox>& made) {
              self.ask(self.runtime().docker_client(), RemoveSandbox{id})
                  .always([made, lock, reply](const Result<bool>& /*left to the sweep*/) {
                    made ? reply(Done{}) : reply.fail(made.error());
                  });
            };
            self.ask(self.runtime().docker_client(), EnsureImage{experiment.base_image})
                .on_behalf_of({.on_progress = reply.caller().on_progress})
                .then(reply, [&self, experiment, clear_up](Done /*image*/) {
                  self.ask(self.runtime().docker_client(), CreateSandbox{{.experiment = experiment}})
                      .always(clear_up);
                });
          }};
}

}  // namespace sandbox::actors

#include "actors/flows/environments/step_runner.hpp"

#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/networks.hpp"
#include "actors/flows/origin.hpp"
#include "project/environment/steps.hpp"

namespace sandbox::actors {

void StepRunner::begin(std::string activity) {
  activity_ = std::move(activity);
  caller_.report(activity_);
}

Task<Job> StepRunner::run(const environment::Step& step, bool learns) {
  const auto& settings = self_.settings();
  co_await set_download_access(self_, experiment_, environment::access_for(step, settings), learns);
  const RunDuringCreation request{experiment_, environment::plan_step(step, experiment_, settings)};
  const auto report = [caller = caller_, activity = activity_](const Progress& made) {
    caller.report(activity + "; " + made.text);
  };
  auto job =
      co_await self_.ask(owner_, request, {.on_progress = report, .cancellation = caller_.cancellation});
  if (caller_.cancellation.stop_requested()) throw destroyed_meanwhile(experiment_.id);
  // What it left running would have the next step's network, and then the source.
  co_await in_sandbox(self_, experiment_, &Guest::kill_strays);
  co_return job;
}

Task<Baseline> StepRunner::settle(Baseline imported) {
  return in_sandbox(self_, experiment_,
                    [imported = std::move(imported), &context = self_.context()](Guest& guest) {
                      auto settled = imported;
                      project::settle_baseline(settled, guest, context.state, context.settings);
                      guest.forget_edits();
                      return settled;
                    });
}

}  // namespace sandbox::actors

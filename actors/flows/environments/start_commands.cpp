#include "actors/flows/environments/start_commands.hpp"

#include <fmt/format.h>

#include "project/environment/plan.hpp"

namespace sandbox::actors {
namespace {

constexpr const char* kEndMark = "sandbox-mcp: this command has succeeded";
constexpr std::int64_t kPatienceSeconds = 20;

Job plan_start(const environment::Step& step, const Experiment& experiment, const Settings& settings) {
  // The job stays, and with it any server that the command has left.
  const auto script = fmt::format("cd {} && sh -ec {} && echo '{}' && while sleep 86400; do :; done",
                                  quote_command({step.workdir.empty() ? "." : step.workdir}),
                                  quote_command({step.script}), kEndMark);
  auto job = plan_job({.argv = {"sh", "-c", script},
                       .workdir = experiment.workspace_path,
                       .user = step.user,
                       .keeps_running = true},
                      JobKind::command, experiment, settings);
  job.command = step.command;
  job.is_automatic = true;
  return job;
}

Task<Job> start(Actor& self, const ExperimentAddress& owner, const environment::Step& step,
                const Experiment& experiment, const Caller& caller) {
  const auto job = co_await self.ask(
      owner, RunDuringCreation{experiment, plan_start(step, experiment, self.settings()), true});
  co_return co_await self.ask(owner,
                              QueryJob{.job_id = job.id,
                                       .intent = Intent::await_port,
                                       .wait_seconds = kPatienceSeconds,
                                       .output = {.wait_for = OutputPattern("wait_for", kEndMark)}},
                              {.cancellation = caller.cancellation});
}

}  // namespace

std::vector<environment::Step> start_steps_of(const ExperimentPlan& plan) {
  return plan.project_environment ? plan.project_environment->recipe.start_steps
                                  : std::vector<environment::Step>();
}

Task<Strings> run_start_commands(Actor& self, const ExperimentAddress& owner, const ExperimentPlan& plan,
                                 const Caller& caller) {
  Strings warnings;
  for (const auto& step : start_steps_of(plan)) {
    const auto shown = printable(abbreviate(step.command, 80));
    caller.report("Starting " + shown);
    const auto job = co_await result_of(start(self, owner, step, plan.experiment, caller));
    if (!job) {
      warnings.push_back(fmt::format("The start command '{}' was not run. {}", shown, job.error().message));
    } else if (job->finished()) {
      warnings.push_back(fmt::format(
          "The start command '{}' failed; get_job_result with job_id {} has its output.", shown, job->id));
    } else if (!job->awaited_was_seen &&
               !holds_awaited(*job, {.wait_for = OutputPattern("wait_for", kEndMark)}) &&
               job->ports.value_or(std::vector<std::uint16_t>()).empty()) {
      warnings.push_back(fmt::format("The start command '{}' is still running after {} s, as {}.", shown,
                                     kPatienceSeconds, job->id));
    }
  }
  co_return warnings;
}

}  // namespace sandbox::actors

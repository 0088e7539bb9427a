#include "actors/flows/environments/start_commands.hpp"

#include <fmt/format.h>

#include "project/environment/plan.hpp"

namespace sandbox::actors {
namespace {

constexpr const char* kEndMark = "sandbox-mcp: this command has succeeded";
constexpr std::int64_t kPatienceSeconds = 20;
constexpr std::int64_t kSecondsAfterPort = 5;

Job plan_start(const environment::Step& step, const Experiment& experiment, const Settings& settings) {
  // The job outlasts the command if that leaves a server running.
  const auto script = fmt::format("cd {} && sh -ec {} && echo '{}'",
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
  const Caller waiting{.cancellation = caller.cancellation};
  QueryJob query{.job_id = job.id,
                 .intent = Intent::await_port,
                 .wait_seconds = kPatienceSeconds,
                 .output = {.wait_for = OutputPattern("wait_for", kEndMark)}};
  if (auto early = co_await self.ask(owner, query, waiting); !early.has_listened) co_return early;
  // It may be a server, or have started one that it now sets up.
  query.intent = Intent::result;
  query.wait_seconds = kSecondsAfterPort;
  co_return co_await self.ask(owner, query, waiting);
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
    } else if (job->finished() && job->exit_code != 0) {
      warnings.push_back(fmt::format(
          "The start command '{}' failed; get_job_result with job_id {} has its output.", shown, job->id));
    } else if (!job->has_listened &&
               !holds_awaited(*job, {.wait_for = OutputPattern("wait_for", kEndMark)})) {
      warnings.push_back(fmt::format("The start command '{}' is still running after {} s, as {}.", shown,
                                     kPatienceSeconds, job->id));
    }
  }
  co_return warnings;
}

}  // namespace sandbox::actors

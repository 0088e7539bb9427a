#include "protocol/shapes.hpp"
#include "protocol/tools/all.hpp"

namespace sandbox::protocol {
namespace {

using namespace actors;

constexpr const char* kTimeout =
    "Seconds before it is killed with all that it started. Default: the experiment's.";

Tool execute_experiment(const Settings& settings) {
  return Declare<Execute>({"execute_experiment", "Run a command", Effect::runs,
                           "Run a command in an experiment's sandbox, and get its exit code and output. "
                           "Files persist between "
                           "calls, but cd and export do not. There is no terminal and no input. Long output "
                           "keeps its start and "
                           "end. A command that is still going after about a minute returns status RUNNING "
                           "and continues. To leave "
                           "a server running, end the command with &. For tests, prefer run_tests. "
                           "The resource sandbox://experiments/{id}/logs has more of each job's output."})
      .experiment_id()
      .optional("command", &Execute::command,
                "Shell text, run by bash, or by sh if the image has no bash. Give this or argv.")
      .optional("argv", &Execute::argv, "A program and its arguments, run with no shell and no quoting.")
      .optional("timeout", &Execute::timeout, kTimeout)
      .optional("workdir", &Execute::workdir, "A folder inside the workspace. Default: its top.")
      .optional("background", &Execute::background, "Return a job_id at once; follow it with get_job_result.")
      .returns(job_shape(settings));
}

Tool run_tests(const Settings& settings) {
  const auto framework = [](const Job& job) {
    return job.runner || !job.test_summary ? job.runner : job.test_summary->framework;
  };
  return Declare<RunTests>(
             {"run_tests", "Run the tests", Effect::runs,
              "Run the project's tests, and get counts and each failure's name, place and message in "
              "'test_summary'. It finds the command for Cargo, Go, npm, pytest and Make projects. "
              "compare_experiments ranks by the last run, so call it again after each edit."})
      .experiment_id()
      .optional("command", &RunTests::command, "Shell text to run instead, such as one test file.")
      .optional("timeout", &RunTests::timeout, kTimeout)
      .returns(job_shape(settings).field("framework", framework));
}

Declare<QueryJob> job_query(ToolInfo info, QueryJob::Intent intent) {
  return Declare<QueryJob>(std::move(info), {.intent = intent})
      .required("job_id", &QueryJob::job_id, "From execute_experiment or run_tests.");
}

Tool get_job_status() {
  return job_query({"get_job_status", "Check on a job", Effect::reads,
                    "See at once whether a job has finished, without its output. To wait for it, call "
                    "get_job_result "
                    "instead of polling this."},
                   QueryJob::Intent::status)
      .returns(Object<Job>()
                   .field("job_id", &Job::id)
                   .field("experiment_id", &Job::experiment_id)
                   .field("status", &Job::status)
                   .field("command", &Job::command)
                   .field("elapsed_ms", [](const Job& job) { return job.duration_ms.value_or(0); })
                   .field("exit_code", &Job::exit_code)
                   .field("finished", &Job::finished));
}

Tool get_job_result(const Settings& settings) {
  return job_query(
             {"get_job_result", "Wait for a job", Effect::reads,
              "Wait for a background or long-running job, and get its exit code and output. If it is still "
              "going after about a minute, you get the output so far with status RUNNING: call again."},
             QueryJob::Intent::result)
      .returns(job_shape(settings));
}

Tool cancel_job(const Settings& settings) {
  return job_query(
             {"cancel_job", "Cancel a job", Effect::ends,
              "Kill a queued or running job with all that it started, and get its output so far. The sandbox "
              "and its files stay usable. A job that has ended comes back unchanged."},
             QueryJob::Intent::cancel)
      .returns(job_shape(settings));
}

}  // namespace

std::vector<Tool> job_tools(const Settings& settings) {
  return {execute_experiment(settings), run_tests(settings), get_job_status(), get_job_result(settings),
          cancel_job(settings)};
}

}  // namespace sandbox::protocol

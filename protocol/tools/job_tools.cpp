#include <fmt/format.h>

#include "protocol/mcp/incoming.hpp"
#include "protocol/shapes/shapes.hpp"
#include "protocol/tools/all.hpp"

namespace sandbox::protocol {
namespace {

using namespace actors;

constexpr std::int64_t kMaxPatternBytes = 1000;
constexpr const char* kTimeout = "Seconds until all that it started is killed. Default: the experiment's.";

constexpr const char* kWorkdir = "A folder inside the workspace. Default: the experiment's, else the top.";
constexpr const char* kBackground = "Return a job_id at once; follow it with get_job_result.";

Tool execute_experiment(const Settings& settings) {
  return Declare<Execute>(
             {"execute_experiment", "Run a command", Effect::runs,
              "Run a command in an experiment's sandbox, and get its exit code and output. Files persist "
              "between calls, but cd and export do not. Long output keeps its start "
              "and end; get_job_result pages and searches the rest. One still going after "
              "about a minute returns status RUNNING and continues. For tests, prefer run_tests."})
      .experiment_id()
      .optional("command", &Execute::command,
                "Shell text, run by bash, or by sh if the image has no bash. Give this or argv.")
      .optional("argv", &Execute::argv, "A program and its arguments, run with no shell and no quoting.")
      .optional("timeout", &Execute::timeout, kTimeout)
      .optional("workdir", &Execute::workdir, kWorkdir)
      .optional("stdin", &Execute::input, "Text for its standard input. Default: none.",
                {.max_bytes = Incoming::kMaxBytes, .allow_nul = true})
      .optional("user", &Execute::user, "Run as this user[:group], such as root.", {.max_bytes = 256})
      .optional("background", &Execute::background, kBackground)
      .optional("service", &Execute::service, "Run it in this service's container.", {.max_bytes = 100})
      .optional("keep_running", &Execute::keeps_running,
                "For a server: no timeout, and it starts again in forks and on waking.")
      .optional("interactive", &Execute::is_interactive,
                "For a debugger, REPL or prompt: run on a terminal, and type with send_job_input.")
      .returns(job_shape(settings));
}

Tool run_tests(const Settings& settings) {
  const auto framework = [](const Job& job) {
    return job.runner || !job.test_summary ? job.runner : job.test_summary->framework;
  };
  return Declare<RunTests>(
             {"run_tests", "Run the tests", Effect::runs,
              "Run the project's tests, and get counts and each failure's name, place and message in "
              "'test_summary'. It finds the command for Node, Python, Go, Rust, Java, Ruby and C/C++ "
              "projects. compare_experiments ranks by the last run, so call it again after each edit."})
      .experiment_id()
      .optional("command", &RunTests::command, "Shell text to run instead, such as one test file.")
      .optional(
          "timeout", &RunTests::timeout,
          fmt::format(
              "Seconds until it is killed. Default: {}, unless the experiment was given a timeout.",
              (settings.has_chosen_timeout ? settings.default_limits : settings.max_limits).timeout_seconds))
      .optional("workdir", &RunTests::workdir, kWorkdir)
      .optional("background", &RunTests::background, kBackground)
      .returns(job_shape(settings).field("framework", framework));
}

Declare<QueryJob> job_query(ToolInfo info, QueryJob::Intent intent) {
  return Declare<QueryJob>(std::move(info), Strictness::strict, {.intent = intent})
      .required("job_id", &QueryJob::job_id, "From execute_experiment or run_tests.");
}

Tool get_job_status() {
  return job_query({"get_job_status", "Check on a job", Effect::reads,
                    "See at once whether a job has finished, without its output. To wait for it, call "
                    "get_job_result instead of polling this."},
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

template <class T>
auto in_output(T OutputQuery::* member) {
  return [member](QueryJob& query) -> T& { return query.output.*member; };
}

/// The schema of a job with the output that a query asks for, and what renders that.
auto searched_job(const Settings& settings) {
  const auto shape = std::make_shared<const Shape<ShownJob>>(
      shown_job_shape().embed(&ShownJob::output, Object<ShownOutput>()
                                                     .field("matched", &ShownOutput::matched)
                                                     .field("matching_lines", &ShownOutput::matching_lines)
                                                     .field("next_offset", &ShownOutput::next_offset)));
  const auto presenter =
      [shape, limit = static_cast<std::size_t>(settings.inline_output_bytes)](const QueryJob& request) {
        return [shape, limit, query = request.output](const Job& job) {
          return ToolOutput{shape->render({job, show_output(job, query, limit)})};
        };
      };
  return std::pair(shape->schema, presenter);
}

Tool get_job_result(const Settings& settings) {
  const auto [schema, presenter] = searched_job(settings);
  return job_query({"get_job_result", "Wait for a job, or search its output", Effect::reads,
                    "Wait for a background or long-running job, and get its exit code and output. After "
                    "about a minute you get status RUNNING and the output so far: call again. It "
                    "also pages and searches any job's output."},
                   QueryJob::Intent::result)
      .optional("wait_seconds", &QueryJob::wait_seconds, "Wait no longer than this; 0 to look now.",
                {.min = 0, .max = 86'400})
      .optional("wait_for", in_output(&OutputQuery::wait_for),
                "A regular expression. Return as soon as the output matches, with 'matched' true.",
                {.max_bytes = kMaxPatternBytes})
      .optional("stream", in_output(&OutputQuery::stream),
                "Only this stream. With offset, the default is stdout.")
      .optional("offset", in_output(&OutputQuery::offset),
                "Start at this byte of the stream, such as 0 or the last next_offset.", {.min = 0})
      .optional("grep", in_output(&OutputQuery::grep),
                "A regular expression. Show only the lines that match, each after its offset.",
                {.max_bytes = kMaxPatternBytes})
      .optional("context_lines", in_output(&OutputQuery::context_lines),
                "Lines to show around each match of grep.", {.min = 0, .max = 100})
      .returns(schema, presenter);
}

template <class T>
auto in_input(T JobInput::* member) {
  return [member](QueryJob& query) -> T& { return query.input.*member; };
}

Tool send_job_input(const Settings& settings) {
  const auto [schema, presenter] = searched_job(settings);
  return job_query({"send_job_input", "Type into a job", Effect::runs,
                    "Type into an interactive job, and get its output since the last call, once wait_for "
                    "matches or the output goes quiet."},
                   QueryJob::Intent::exchange)
      .optional("text", in_input(&JobInput::text), "End each line with a newline.",
                {.max_bytes = 64 * kKiB, .allow_nul = true})
      .optional("eof", in_input(&JobInput::is_end), "Then press Ctrl-D.")
      .optional("signal", in_input(&JobInput::signal), "Then send this, such as INT for Ctrl-C.",
                {.max_bytes = 20})
      .optional("wait_for", in_output(&OutputQuery::wait_for), "A regular expression, such as the prompt.",
                {.max_bytes = kMaxPatternBytes})
      .optional("wait_seconds", &QueryJob::wait_seconds, "Wait no longer than this.",
                {.min = 0, .max = 86'400})
      .returns(schema, presenter);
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
  return {execute_experiment(settings), run_tests(settings),      get_job_status(),
          get_job_result(settings),     send_job_input(settings), cancel_job(settings)};
}

}  // namespace sandbox::protocol

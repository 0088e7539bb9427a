#include "actors/experiment/test_run.hpp"

#include "actors/flows/environments/test_runs.hpp"
#include "actors/flows/in_sandbox.hpp"
#include "project/environment/freshness.hpp"
#include "project/results/failure_paths.hpp"
#include "project/results/missing_programs.hpp"
#include "project/results/program_watch.hpp"
#include "project/results/started_runners.hpp"
#include "project/results/test_report/hooks.hpp"
#include "project/results/test_results.hpp"

namespace sandbox::actors {

Task<Job> TestRun::prepare() {
  const auto environment = co_await check_environment(self_, experiment_);
  append(job_.warnings, environment.warnings);
  dependency_lists_ = environment.dependency_lists;
  watch_ = co_await result_of(watch_builds(self_, experiment_, job_.id));
  const auto packages = watch_ ? project::packages_to_watch(watch_->leftovers) : std::nullopt;
  auto run = test_report::with_hooks(job_, experiment_.workspace_path, packages);
  // Tests expect a read-only file to refuse them. An image that the project names may count on root's rights.
  if (experiment_.environment.source == EnvironmentSource::manifests)
    run.launch.environment.emplace_back("SANDBOX_TESTS_OBEY_MODES=1");
  co_return environment::with_rebuilds(std::move(run), environment.rebuilds);
}

std::string TestRun::read(OutputStream stream, std::string bytes) {
  if (stream == OutputStream::err) {
    reader_->feed_stderr(bytes);
    return bytes;
  }
  reader_->feed_stdout(bytes);
  return go_output_.feed(bytes);
}

Task<> TestRun::sum_up(JobStatus status, std::int64_t started_at_ns) {
  const auto summary = std::make_shared<std::optional<TestSummary>>();
  const auto manifests = watch_ ? watch_->manifests : Strings();
  const bool has_programs = watch_ && watch_->has_test_programs;
  const auto read = [=, reader = reader_, job = job_, top = experiment_.workspace_path](Guest& guest) {
    project::note_unstarted_runners(job.id, manifests, guest, *reader);
    if (has_programs) project::note_test_programs(job, top, guest, *reader);
    project::gather_test_reports(job, started_at_ns, guest, *reader);
    *summary = reader->finish(job.exit_code, job.runner);
    project::resolve_failure_paths((*summary)->failures, top, job.workdir, guest);
  };
  const auto done = co_await result_of(in_sandbox(self_, experiment_, read, IfStopped::fail));
  if (!done) job_.warnings.push_back("Its reports could not be read. " + done.error().message);
  if (*summary && status == JobStatus::completed)
    co_await check_edits_were_read(self_, experiment_, **summary, started_at_ns, watch_, reader_->loads());
  if (*summary && (*summary)->outcome == TestOutcome::passed)
    co_await check_dependencies(self_, experiment_, dependency_lists_, **summary);
  if (*summary && !(*summary)->failures.empty()) {
    const auto search = [summary, job = job_](Guest& guest) {
      return project::warn_of_missing_programs(job, **summary, guest);
    };
    const auto warning = co_await result_of(in_sandbox(self_, experiment_, search, IfStopped::fail));
    if (warning && *warning) job_.warnings.push_back(**warning);
  }
  job_.test_summary = std::move(*summary);
}

std::string TestRun::finish() {
  if (!job_.test_summary) {
    reader_->note_lost_report();
    job_.test_summary = reader_->finish(job_.exit_code, job_.runner);
  }
  return go_output_.finish();
}

}  // namespace sandbox::actors

#include "actors/flows/edit_survey.hpp"

#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/looks.hpp"
#include "project/results/program_watch.hpp"
#include "project/results/stale_uses.hpp"
#include "project/results/started_runners.hpp"
#include "project/results/unread_changes.hpp"
#include "store/tables/test_runs.hpp"

namespace sandbox::actors {
namespace {

Task<std::shared_ptr<const Examined>> look_at_edits(Actor& self, const Experiment& experiment) {
  co_return std::make_shared<const Examined>(co_await examine_workspace(
      self, {.experiment = experiment, .if_stopped = IfStopped::fail}, project::Keep::diffable));
}

Task<> judge_reads(Actor& self, const Experiment& experiment, TestSummary& summary,
                   std::int64_t run_started_ns, const Result<BuildWatch>& watch,
                   const test_report::Loads& loads) {
  const auto find_used = [loads, top = experiment.workspace_path,
                          has_passed = summary.outcome == TestOutcome::passed,
                          it = unwrap(Result<BuildWatch>(watch))](Guest& guest) {
    return project::find_stale_code(it.job_id, it.leftovers, loads, top, has_passed, guest);
  };
  // Before the look, which may open them too.
  auto used = co_await in_sandbox(self, experiment, find_used, IfStopped::fail);
  const auto look = co_await look_at_edits(self, experiment);
  const auto survey = [look](Guest& guest) {
    return guest.survey_edits(project::paths_to_survey(look->changes));
  };
  auto files = co_await in_sandbox(self, experiment, survey, IfStopped::fail);
  const auto earlier_ends = co_await result_of(self.read_store(store::load_test_run_ends, experiment.id));
  project::note_unread(summary, std::move(files), run_started_ns,
                       earlier_ends.value_or(std::vector<std::int64_t>()));
  project::note_stale_code(summary, std::move(used));
}

}  // namespace

Task<> prepare_for_copies(Actor& self, const Experiment& experiment) {
  const auto look = co_await look_at_edits(self, experiment);
  const auto note = [look](Guest& guest) {
    const auto edits = guest.survey_edits(project::paths_to_survey(look->changes));
    if (std::ranges::any_of(edits, project::is_code, &EditedFile::path) ||
        std::ranges::any_of(look->rewritten, project::is_code))
      guest.save_times();
  };
  co_await in_sandbox(self, experiment, note, IfStopped::fail);
}

Task<BuildWatch> watch_builds(Actor& self, const Experiment& experiment, const std::string& job_id) {
  const auto look = co_await look_at_edits(self, experiment);
  if (!look->baseline) co_return {};
  const auto known = co_await self.read_store([id = experiment.id, look](Database& database) {
    const auto began = store::first_command_start(database, id).value_or(current_time());
    return project::EditHistory{
        .rewritten = look->rewritten,
        .first_command_ns = std::chrono::nanoseconds(began.time_since_epoch()).count(),
        .earlier_runs_ended_ns = store::load_test_run_ends(database, id)};
  });
  const auto watch = [look, job_id, known](Guest& guest) {
    auto history = known;
    history.edits = guest.survey_edits(project::paths_to_survey(look->changes));
    return BuildWatch{job_id,
                      project::watch_leftovers(job_id, *look->baseline, look->changes, history, guest),
                      project::watch_manifests(job_id, *look->baseline, look->changes, guest),
                      project::watch_test_programs(job_id, *look->baseline, look->changes, guest)};
  };
  co_return co_await in_sandbox(self, experiment, watch, IfStopped::fail);
}

Task<> check_edits_were_read(Actor& self, const Experiment& experiment, TestSummary& summary,
                             std::int64_t run_started_ns, const Result<BuildWatch>& watch,
                             const test_report::Loads& loads) {
  const auto judged =
      co_await result_of(judge_reads(self, experiment, summary, run_started_ns, watch, loads));
  if (judged || summary.outcome != TestOutcome::passed) co_return;
  summary.outcome = TestOutcome::unknown;
  summary.reason = "It could not be checked that the tests ran the edited code. " + judged.error().message;
}

}  // namespace sandbox::actors

#include "actors/flows/edit_survey.hpp"

#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/looks.hpp"
#include "project/results/unread_changes.hpp"
#include "store/tables/test_runs.hpp"

namespace sandbox::actors {

Task<std::vector<EditedFile>> survey_edits(Actor& self, const Experiment& experiment) {
  const auto examined = co_await examine_workspace(
      self, {.experiment = experiment, .if_stopped = IfStopped::fail}, project::Keep::diffable);
  const auto ask = [paths = project::paths_to_survey(examined.changes)](Guest& guest) {
    return guest.survey_edits(paths);
  };
  co_return co_await in_sandbox(self, experiment, ask, IfStopped::fail);
}

Task<> check_edits_were_read(Actor& self, const Experiment& experiment, TestSummary& summary,
                             std::int64_t run_started_ns) {
  auto files = co_await result_of(survey_edits(self, experiment));
  if (files) {
    const auto earlier_ends = co_await result_of(self.read_store(
        [id = experiment.id](store::Database& database) { return store::load_test_run_ends(database, id); }));
    project::note_unread(summary, std::move(*files), run_started_ns,
                         earlier_ends.value_or(std::vector<std::int64_t>()));
  } else if (summary.outcome == TestOutcome::passed) {
    summary.outcome = TestOutcome::unknown;
    summary.reason = "It could not be checked that the tests ran the edited code. " + files.error().message;
  }
}

}  // namespace sandbox::actors

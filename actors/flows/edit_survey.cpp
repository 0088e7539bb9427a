#include "actors/flows/edit_survey.hpp"

#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/looks.hpp"
#include "project/results/leftovers.hpp"
#include "project/results/unread_changes.hpp"
#include "store/tables/test_runs.hpp"

namespace sandbox::actors {

Task<EditSurvey> survey_edits(Actor& self, const Experiment& experiment) {
  auto examined = co_await examine_workspace(self, {.experiment = experiment, .if_stopped = IfStopped::fail},
                                             project::Keep::diffable);
  const auto ask = [changes = std::make_shared<const ChangeSet>(std::move(examined.changes))](Guest& guest) {
    return EditSurvey{guest.survey_edits(project::paths_to_survey(*changes)),
                      project::find_used_leftovers(*changes, guest)};
  };
  co_return co_await in_sandbox(self, experiment, ask, IfStopped::fail);
}

Task<> check_edits_were_read(Actor& self, const Experiment& experiment, TestSummary& summary,
                             std::int64_t run_started_ns) {
  auto survey = co_await result_of(survey_edits(self, experiment));
  if (survey) {
    const auto earlier_ends = co_await result_of(self.read_store(
        [id = experiment.id](store::Database& database) { return store::load_test_run_ends(database, id); }));
    project::note_unread(summary, std::move(survey->files), run_started_ns,
                         earlier_ends.value_or(std::vector<std::int64_t>()));
    project::note_leftovers(summary, survey->leftovers);
  } else if (summary.outcome == TestOutcome::passed) {
    summary.outcome = TestOutcome::unknown;
    summary.reason = "It could not be checked that the tests ran the edited code. " + survey.error().message;
  }
}

}  // namespace sandbox::actors

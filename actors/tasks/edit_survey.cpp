#include "actors/tasks/edit_survey.hpp"

#include "actors/tasks/in_sandbox.hpp"
#include "actors/tasks/looks.hpp"
#include "workspace/unread_changes.hpp"

namespace sandbox::actors {

Pending<std::vector<EditedFile>> survey_edits(Actor& parent, const Experiment& experiment) {
  using Files = std::vector<EditedFile>;
  return parent.task<Files>("survey", [experiment](Actor& self, Reply<Files> reply) {
    current_changes(self, {.experiment = experiment, .if_stopped = IfStopped::fail},
                    workspace::Keep::diffable)
        .then(reply, [&self, experiment, reply](const ChangeSet& changes) {
          const auto ask = [paths = workspace::paths_to_survey(changes)](Guest& guest) {
            return guest.survey_edits(paths);
          };
          in_sandbox(self, experiment, ask, IfStopped::fail).answer(reply);
        });
  });
}

Pending<TestSummary> check_edits_were_read(Actor& self, const Experiment& experiment,
                                           const TestSummary& summary, std::int64_t run_started_ns) {
  return {self, [=, &self](Reply<TestSummary> reply) {
            survey_edits(self, experiment).always([=](Result<std::vector<EditedFile>> files) {
              auto checked = summary;
              if (files) {
                workspace::note_unread(checked, std::move(*files), run_started_ns);
              } else if (checked.outcome == TestOutcome::passed) {
                checked.outcome = TestOutcome::unknown;
                checked.reason =
                    "It could not be checked that the tests ran the edited code. " + files.error().message;
              }
              reply(std::move(checked));
            });
          }};
}

}  // namespace sandbox::actors

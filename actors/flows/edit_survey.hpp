#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

struct EditSurvey {
  std::vector<EditedFile> files;
  /// Built from sources that have since been deleted.
  std::vector<std::string> leftovers;
};

/// Asks a running sandbox which of its edited files a command has read. That also lets its copies know.
Task<EditSurvey> survey_edits(Actor& self, const Experiment& experiment);

/// Adds the unread changes to the summary of a run that has just ended. It never fails: a pass that cannot be
/// checked becomes `unknown`.
Task<> check_edits_were_read(Actor& self, const Experiment& experiment, TestSummary& summary,
                             std::int64_t run_started_ns);

}  // namespace sandbox::actors

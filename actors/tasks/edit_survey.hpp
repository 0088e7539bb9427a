#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Asks a running sandbox which of its edited files a command has read. That also lets its copies know.
Pending<std::vector<EditedFile>> survey_edits(Actor& parent, const Experiment& experiment);

/// The summary of a run that has just ended, with its unread changes. It never fails: a pass that cannot be
/// checked becomes `unknown`.
Pending<TestSummary> check_edits_were_read(Actor& self, const Experiment& experiment,
                                           const TestSummary& summary, std::int64_t run_started_ns);

}  // namespace sandbox::actors

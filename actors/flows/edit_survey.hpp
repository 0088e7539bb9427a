#pragma once

#include "actors/framework/actor.hpp"
#include "project/results/leftovers.hpp"
#include "project/results/test_report/loads.hpp"

namespace sandbox::actors {

/// Copying reads and dates every file, so a running sandbox first notes what its copies must know of its
/// edits.
Task<> prepare_for_copies(Actor& self, const Experiment& experiment);

/// What is watched while a test run lasts.
struct BuildWatch {
  std::string job_id;
  project::Leftovers leftovers;
  std::vector<std::string> manifests;
  bool has_test_programs = false;
};

/// For a test run that is about to start.
Task<BuildWatch> watch_builds(Actor& self, const Experiment& experiment, const std::string& job_id);

/// Adds the unread changes to the summary of a run that has just ended. It never fails: a pass that cannot be
/// checked becomes `unknown`.
Task<> check_edits_were_read(Actor& self, const Experiment& experiment, TestSummary& summary,
                             std::int64_t run_started_ns, const Result<BuildWatch>& watch,
                             const test_report::Loads& loads);

}  // namespace sandbox::actors

#pragma once

#include "project/results/leftovers.hpp"
#include "project/results/test_report/loads.hpp"

// One rule: a run is stale if it used a built file that, at that time, was older than an edit which goes into
// it. That shows what the reading of edits cannot: a deleted source, and one that only a linter has opened.
namespace sandbox::project {

struct StaleCode {
  /// Built files that are older than an edit which goes into them.
  std::vector<std::string> used;
  /// Such files where nothing is watched.
  std::vector<std::string> elsewhere;
  /// Edited sources that no compiler has had.
  std::vector<std::string> uncompiled;
};

/// After the test run that `watch_leftovers` was told of. `workspace` is that folder's absolute path.
/// Only a run that has passed so far is worth a search outside it.
StaleCode find_stale_code(const std::string& job_id, const Leftovers& leftovers,
                          const test_report::Loads& loads, const std::string& workspace, bool has_passed,
                          Guest& guest);

/// A run that passed, but has any, becomes `unknown`.
void note_stale_code(TestSummary& summary, StaleCode stale);

}  // namespace sandbox::project

#pragma once

#include "project/results/leftovers.hpp"
#include "project/results/test_report/loads.hpp"

// One rule: a run is stale if it used a built file that, at that time, was older than an edit which goes into
// it. That shows what the reading of edits cannot: a deleted source, and one that only a linter has opened.
namespace sandbox::project {

/// After the test run that `watch_leftovers` was told of. `workspace` is that folder's absolute path.
std::vector<std::string> find_stale_uses(const std::string& job_id, const Leftovers& leftovers,
                                         const test_report::Loads& loads, const std::string& workspace,
                                         Guest& guest);

/// A run that passed, but used any, becomes `unknown`.
void note_stale_uses(TestSummary& summary, std::vector<std::string> used);

}  // namespace sandbox::project

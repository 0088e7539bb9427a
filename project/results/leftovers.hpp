#pragma once

#include "core/backend/guest.hpp"

// Finds the builds that a test run uses though they are older than the sources. That shows what the reading
// of edits cannot: a deleted source, and an edit that only `grep` or `git diff` has opened.
namespace sandbox::project {

/// Built files that may not match the sources.
struct Leftovers {
  /// Named after a deleted source.
  std::vector<std::string> orphans;
  /// A build that is older than the last change to the sources.
  std::vector<std::string> old_build;
  /// Its objects of deleted sources. A linker has read these already, so no test run need open them.
  std::vector<std::string> objects;
  /// A run that opens one of these sources may use that build for something else. Empty if it missed a
  /// deletion.
  std::vector<std::string> edited;
  /// The build that an edited source goes into. A linter or a scan may open the source too, which excuses
  /// nothing.
  std::vector<std::string> outdated;
};

/// Before the test run `job_id`. `edits` are the sandbox's answer to `paths_to_survey`.
Leftovers watch_leftovers(const std::string& job_id, const Baseline& baseline, const ChangeSet& changes,
                          const std::vector<EditedFile>& edits, Guest& guest);

/// After that run.
std::vector<std::string> find_used(const std::string& job_id, const Leftovers& leftovers,
                                   std::int64_t run_started_ns, Guest& guest);

/// A run that passed, but used any, becomes `unknown`.
void note_leftovers(TestSummary& summary, std::vector<std::string> used);

}  // namespace sandbox::project

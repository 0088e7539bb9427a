#pragma once

#include "core/backend/guest.hpp"

// Finds the builds that a test run uses though they are older than the sources. That shows what the reading
// of edits cannot: a deleted source, and an edit that only `grep` or `git diff` has opened.
namespace sandbox::project {

/// Going by the two paths, as `dist/tax.js` is from `src/tax.ts`.
bool is_built_from(std::string_view built, std::string_view source);

/// Built files that may not match the sources.
struct Leftovers {
  /// Those that may hold a deleted source.
  std::vector<std::string> of_deleted;
  /// Likewise, but a linker has read these already, so no test run need open them.
  std::vector<std::string> objects;
  /// Those that are older than the `edited` sources. A run that opens one of those does not depend on them.
  std::vector<std::string> of_edited;
  std::vector<std::string> edited;
};

/// Before a test run. It finds what is named after a deleted source, and all of a build that is older than
/// the last change to the sources.
Leftovers watch_leftovers(const ChangeSet& changes, const std::vector<EditedFile>& edits, Guest& guest);

/// After that run.
std::vector<std::string> find_used(const Leftovers& leftovers, Guest& guest);

/// A run that passed, but used any, becomes `unknown`.
void note_leftovers(TestSummary& summary, std::vector<std::string> used);

}  // namespace sandbox::project

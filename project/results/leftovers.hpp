#pragma once

#include "core/backend/guest.hpp"

// Nothing can open a deleted source file, so an old build shows only by what it made of that file.
namespace sandbox::project {

/// Going by the two paths, as `dist/tax.js` is from `src/tax.ts`.
bool is_built_from(std::string_view built, std::string_view source);

/// The files that were built from a source that is now deleted, and that a command has opened or may have.
std::vector<std::string> find_used_leftovers(const ChangeSet& changes, Guest& guest);

/// A run that passed beside any of those becomes `unknown`.
void note_leftovers(TestSummary& summary, std::vector<std::string> leftovers);

}  // namespace sandbox::project

#pragma once

#include <string>

#include "core/model/files.hpp"

namespace sandbox::project {

/// The same for all spellings of a path that git takes for one.
std::string common_spelling(std::string_view text, Likeness likeness);

/// A glob that is to be matched against common spellings.
std::string common_pattern(std::string_view glob, Likeness likeness);

/// For git's `-c`, so that it matches its patterns as the host's git does.
inline std::string case_setting(Likeness likeness) {
  return likeness.ignores_case ? "core.ignoreCase=true" : "core.ignoreCase=false";
}

}  // namespace sandbox::project

#pragma once

#include "core/model/contents.hpp"
#include "core/model/files.hpp"

namespace sandbox::project {

/// Writes, file by file, what `git apply` takes in the project's folder, which is at `project_prefix` in its
/// repository. `warnings` go first, as comments.
void write_patch(const ChangeSet& change_set, const std::string& project_prefix,
                 const std::vector<std::string>& warnings, const Contents& contents, const ByteSink& sink);

/// Git takes some names for its own on other systems, and refuses a patch that has one.
bool has_reserved_name(const Change& change);

/// Names the files that a patch cannot carry, and those for which `git apply` would refuse it.
std::vector<std::string> omission_warnings(const ChangeSet& change_set);

}  // namespace sandbox::project

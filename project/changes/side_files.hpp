#pragma once

#include "core/model/files.hpp"

// What people are told of the files that count as no change, and how they ask for one.
namespace sandbox::project {

/// Whether a glob spells out what is excluded, as `dist/*` and `*.log` do. One that would cover the file
/// under any name, as `src` or `*` would, does not.
bool is_named(const SideFile& file, const std::vector<std::string>& globs);

/// The same for anything at or under `path`.
bool spells_out(const std::vector<std::string>& globs, const std::string& path);

/// The look's `excluded_paths` without caches.
std::vector<std::string> excluded_work(const ChangeSet& look);

/// For a destroy, whose last look this is.
std::vector<std::string> side_file_warnings(const ChangeSet& look);

}  // namespace sandbox::project

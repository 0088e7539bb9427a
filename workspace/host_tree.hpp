#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/files.hpp"
#include "core/settings.hpp"

// Looking at the host's files. Nothing here writes, and only `resolve_project` follows links.
namespace sandbox::workspace {

/// The project's absolute path, without links. Throws UNAUTHORIZED_PATH or INVALID_PROJECT_PATH.
std::string resolve_project(const std::string& path, const Settings& settings);

/// What is directly in `folder` of the tree at `root`, by name; nothing if it cannot be read.
std::optional<std::vector<FileInfo>> list_host_folder(const std::string& root, const std::string& folder);

/// An `.npmrc` without its credentials, if `path` is one that has any.
std::optional<std::string> cleaned_npmrc(const std::string& root, const FileInfo& file);

}  // namespace sandbox::workspace

#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fcntl.h>

#include "core/model/files.hpp"
#include "core/model/settings.hpp"
#include "guest/shared/descriptor.hpp"

// Looking at the host's files. Nothing here writes, and only `resolve_project` follows links.
namespace sandbox::project {

/// The project's absolute path, without links. Throws UNAUTHORIZED_PATH or INVALID_PROJECT_PATH.
std::string resolve_project(const std::string& path, const Settings& settings);

/// Of the last name of `path`, in its open folder. Nothing, with errno set, if it cannot be looked at.
std::optional<FileInfo> describe_host_file(int folder, const std::string& path);

/// What is directly in `folder` of the tree at `root`, by name; nothing if it cannot be read.
std::optional<std::vector<FileInfo>> list_host_folder(const std::string& root, const std::string& folder);

/// Invalid unless `path` is a regular file that can be read.
Descriptor open_host_file(const std::string& path, int folder = AT_FDCWD);

/// The same for a small file, read whole.
std::optional<std::string> read_host_file(const std::string& path);

/// The bytes of a small file that has the stamp of its listing after they are read. It leaves the offset
/// alone.
std::optional<std::string> read_if_unchanged(const Descriptor& file, const FileInfo& listed);

/// As in a listing, or 0 if it has none.
std::int64_t stamp_of_host_file(const Descriptor& file);

}  // namespace sandbox::project

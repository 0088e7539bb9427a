#pragma once

#include <functional>
#include <optional>

#include "core/model/files.hpp"

// Caches and environments: what tools make anew, so that nobody would miss it.
namespace sandbox::project {

/// Tests of bundlers, resolvers and installers have caches and environments that were written for them.
bool is_among_test_inputs(std::string_view path);

/// By its path alone.
bool has_cache_name(std::string_view path, bool is_folder);

enum class FolderUse {
  ordinary,
  cache,
  /// A tool fills it with files of any name, so work among them cannot be told apart.
  build,
  /// A Python environment was made in a folder that has other files too, as `python -m venv .` does.
  shared_with_environment,
};

/// Gives a small file's content, if it can be had.
using ReadSmallFile = std::function<std::optional<std::string>(const std::string& path)>;

/// By the marks that tools leave among `files`, which are those directly in the folder.
FolderUse use_of_folder(const std::vector<FileInfo>& files, const ReadSmallFile& read);

/// For a path in a folder that is `shared_with_environment`.
bool is_part_of_environment(std::string_view path);

}  // namespace sandbox::project

#pragma once

#include <string>
#include <string_view>

// Slash-separated paths as plain text: nothing here touches a file system.
namespace sandbox {

/// The empty path stands for the top of a tree.
std::string join_path(std::string_view folder, std::string_view name);
std::string_view parent_of(std::string_view path);
std::string_view base_name(std::string_view path);
/// The name up to its first dot.
std::string_view stem_of(std::string_view path);

/// Resolves `.`, `..` and repeated slashes in a path, which is read as absolute.
std::string normalise_path(std::string_view path);

/// Whether `path` is `folder` or lies under it. Both must be normal.
bool is_within(std::string_view path, std::string_view folder);

/// Replaces a leading `~`.
std::string expand_home(std::string_view path, std::string_view home);

/// Whether wildcards match a leading dot: in a shell they do not, in ignore rules they do.
enum class DotFiles { matched, hidden };

/// Matches name by name: `*` stays within one, and a `**` of its own stands for any number of them.
bool path_matches(std::string_view pattern, std::string_view path, DotFiles dot_files);

/// Whether `pattern` could match something under `folder`.
bool may_match_under(std::string_view pattern, std::string_view folder, DotFiles dot_files);

}  // namespace sandbox

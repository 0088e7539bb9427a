#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/files.hpp"
#include "core/model/settings.hpp"

namespace sandbox::project {

/// In hex. Ids of any other length are SHA-256.
inline constexpr std::size_t kSha1Length = 40;

/// What git knows about one folder of a work tree. Paths are relative to that folder. Finding it out changes
/// nothing.
struct RepositoryView {
  /// These three are absolute.
  std::string top;
  std::string common_folder;
  std::string users_ignore_file;
  Likeness likeness;
  std::vector<std::string> tracked;
  /// Git's ids of what `HEAD` has at the tracked paths with a secret's name. Nothing if it cannot be read.
  std::optional<std::map<std::string, std::string>> committed;
  /// Why `tracked` could not be read.
  std::optional<std::string> problem;
  /// The folder, from the top of its repository.
  std::string prefix;
  /// Not if there is no repository, or it ignores the whole folder, as one of dotfiles in a home folder does.
  bool is_governed = false;
  /// The user's, the repository's, and those of the folders above.
  std::vector<IgnoreFile> outer_ignore_files;
  /// Likewise the files of attributes.
  std::vector<IgnoreFile> outer_attribute_files;
};

/// Empty for a folder in no repository. Where libgit2 does not know the repository's format, this asks the
/// git on the `PATH` of `environment`.
RepositoryView view_repository(const std::string& folder, const Environment& environment);

/// The top of the work tree that `folder` is in, by the name `.git` alone; empty if there is none.
std::string find_work_tree(const std::string& folder);

/// Whether git gives this id to the `size` bytes that `pour` has.
bool is_exact_blob(const std::string& id, std::int64_t size,
                   const std::function<void(const ByteSink&)>& pour);
/// Whether git gives `content` this id, be it only after making its line endings LF.
bool is_blob(const std::string& id, std::string content);

}  // namespace sandbox::project

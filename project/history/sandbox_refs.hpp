#pragma once

#include <set>

#include "core/backend/guest.hpp"
#include "project/history/layout.hpp"

namespace sandbox::project {

/// The state of a sandbox's repository, by its own word.
struct SandboxRefs {
  /// As the file of that name has it.
  std::string head;
  Refs refs;
  /// Those that have a file of their own, which outranks `packed-refs`.
  std::set<std::string> loose;
  /// Ids, the newest first.
  Strings stashes;
  /// The commits of its linked worktrees that are on no branch, by the worktree's name.
  Refs worktrees;
  /// A command such as `rebase` that has stopped half-way, or empty.
  std::string unfinished;
};

/// Nothing unless it has the repository that the server made. Throws if its current branch is damaged.
std::optional<SandboxRefs> read_sandbox_refs(FileTree& workspace);

/// Nothing if it is missing, or larger.
std::optional<std::string> read_git_file(FileTree& workspace, const std::string& name,
                                         std::int64_t most_bytes);

/// The files in these folders of `.git` and below them, with their paths from there.
std::vector<FileInfo> list_git_files(FileTree& workspace, const Strings& folders);

}  // namespace sandbox::project

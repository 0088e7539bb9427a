#include "project/history/sandbox_refs.hpp"

#include <ranges>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"

namespace sandbox::project {

std::optional<std::string> read_git_file(FileTree& workspace, const std::string& name,
                                         std::int64_t most_bytes) {
  std::string text;
  const auto unread =
      workspace.read(".git/" + name, Links::refuse, most_bytes, [&](auto bytes) { text += bytes; });
  return unread ? std::nullopt : std::optional(std::move(text));
}

std::vector<FileInfo> list_git_files(FileTree& workspace, const Strings& folders) {
  constexpr int kMostEntries = 200'000;
  constexpr std::size_t kLongestPath = 1000;
  std::vector<FileInfo> files;
  Strings unlisted;
  for (const auto& folder : folders) unlisted.push_back(join_path(".git", folder));
  for (int entries = 0; !unlisted.empty();) {
    workspace.list(std::exchange(unlisted, {}), [&](FileInfo file) {
      if (++entries > kMostEntries || file.path.size() > kLongestPath)
        throw os::HelperError("has too many files in the sandbox's .git: run git gc there");
      if (file.kind == FileKind::folder) return unlisted.push_back(std::move(file.path));
      file.path.erase(0, file.path.find('/') + 1);
      files.push_back(std::move(file));
    });
  }
  return files;
}

std::optional<SandboxRefs> read_sandbox_refs(FileTree& workspace) {
  const auto unread =
      workspace.read(join_path(".git", kHostTipsFile), Links::refuse, 0, [](auto /*bytes*/) {});
  if (unread && unread->reason != Unread::too_large) return std::nullopt;
  SandboxRefs found{.head = read_git_file(workspace, "HEAD", kKiB).value_or(""),
                    .refs = parse_refs(read_git_file(workspace, "packed-refs", 64 * kMiB).value_or(""))};
  Refs symbolic;
  for (const auto& file : list_git_files(workspace, {"refs/heads", "refs/tags", "refs/remotes/host"})) {
    if (file.path.ends_with(".lock") || file.path.find('\n') != std::string::npos) continue;
    const auto text = read_git_file(workspace, file.path, kKiB).value_or("");
    const auto id = resolve_head(text, {});
    id.empty() ? void(symbolic[file.path] = text) : void(found.refs[file.path] = id);
    found.loose.insert(file.path);
  }
  for (const auto& [name, text] : symbolic) {
    const auto id = resolve_head(text, found.refs);
    if (id.empty() && trim(found.head) == "ref: " + name)
      throw os::HelperError("finds the sandbox's current branch damaged");
    id.empty() ? void(found.refs.erase(name)) : void(found.refs[name] = id);
  }
  workspace.list({".git", ".git/worktrees"}, [&](const FileInfo& file) {
    static const Refs marks{{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"},
                            {"MERGE_HEAD", "merge"},    {"BISECT_START", "bisect"},
                            {"REVERT_HEAD", "revert"},  {"CHERRY_PICK_HEAD", "cherry-pick"}};
    const std::string name(base_name(file.path));
    if (parent_of(file.path) != ".git") return void(found.worktrees[name]);
    if (marks.contains(name) && found.unfinished != "rebase") found.unfinished = marks.at(name);
  });
  for (auto& [name, id] : found.worktrees)
    id = resolve_head(read_git_file(workspace, "worktrees/" + name + "/HEAD", kKiB).value_or(""), {});
  for (const auto& line : pieces_of(read_git_file(workspace, "logs/refs/stash", kMiB).value_or(""), '\n')) {
    const auto fields = split(line, ' ');
    if (auto id = fields.size() > 1 ? resolve_head(fields[1], {}) : ""; !id.empty())
      found.stashes.insert(found.stashes.begin(), std::move(id));
  }
  return found;
}

}  // namespace sandbox::project

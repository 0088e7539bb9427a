#include "workspace/patch.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "workspace/diff.hpp"

namespace sandbox::workspace {
namespace {

/// One file's part of a patch is built in memory.
constexpr std::int64_t kMaxFileBytes = 128 * kMiB;

bool is_too_large(const Change& change) {
  const auto is_large = [](const auto& version) { return version && version->size > kMaxFileBytes; };
  return !change.is_stored() || is_large(change.before) || is_large(change.after);
}

/// Its diff would not apply, and `git apply` would then refuse all the others too.
bool lacks_host_base(const Change& change) { return change.before && change.before->unlike_host; }

/// A warning may hold a sandbox's file names, and a line break in one must not start a diff of its own.
std::string as_comment(std::string text) {
  std::ranges::replace_if(text, [](char byte) { return static_cast<unsigned char>(byte) < ' '; }, '?');
  return "# " + text + "\n";
}

}  // namespace

void write_patch(const ChangeSet& change_set, const std::string& project_prefix,
                 const std::vector<std::string>& warnings, const Contents& contents, const ByteSink& sink) {
  for (const auto& warning : warnings) sink(as_comment(warning));
  // In a sub-folder of a repository, git reads its own format's paths from the top, and silently skips
  // others. A plain diff's paths start where it runs, so that form also suits a copy of the folder.
  const bool plain = !project_prefix.empty() && std::ranges::all_of(change_set.changes, is_plain_text_change);
  for (const auto& change : change_set.changes) {
    if (is_too_large(change) || lacks_host_base(change)) continue;
    sink(plain ? unified_diff(change, contents) : git_diff(change, project_prefix, contents));
  }
}

std::vector<std::string> omission_warnings(const ChangeSet& change_set) {
  constexpr std::size_t kExamples = 5;
  std::vector<std::string> warnings;
  const auto warn_of = [&](bool (*is_omitted)(const Change&), const std::string& reason) {
    std::vector<std::string> examples;
    std::int64_t count = 0;
    for (const auto& change : change_set.changes) {
      if (!is_omitted(change)) continue;
      ++count;
      if (examples.size() < kExamples) examples.push_back(abbreviate(change.path, 200));
    }
    if (count > 0)
      warnings.push_back(fmt::format("The patch leaves out {} {}: {}", counted(count, "file"), reason,
                                     join(examples, ", ")));
  };
  warn_of(is_too_large,
          fmt::format("over {}, or beyond MAX_PROJECT_BYTES in all", format_byte_size(kMaxFileBytes)));
  warn_of(lacks_host_base, "that the host has in another form (inspect_changes shows the edit)");
  return warnings;
}

}  // namespace sandbox::workspace

#include "workspace/patch.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "workspace/diff.hpp"

namespace sandbox::workspace {
namespace {

/// `git apply` refuses a patch of 1 GB, and its encoding takes four bytes for three.
constexpr std::int64_t kMaxNewBytes = 750 * kMiB;

/// The size from which files are left out, so that all the others can still be applied.
std::int64_t size_cutoff(const ChangeSet& change_set) {
  std::vector<std::int64_t> sizes;
  for (const auto& change : change_set.changes) {
    if (change.after && change.is_stored()) sizes.push_back(change.after->size);
  }
  std::ranges::sort(sizes);
  std::int64_t total = 0;
  const auto first_over =
      std::ranges::find_if(sizes, [&](auto size) { return (total += size) > kMaxNewBytes; });
  return first_over == sizes.end() ? kMaxNewBytes + 1 : std::max(*first_over, kMaxTextBytes);
}

bool is_too_large(const Change& change, std::int64_t cutoff) {
  return !change.is_stored() || (change.after && change.after->size >= cutoff);
}

/// Its diff would not apply, and `git apply` would then refuse all the others too.
bool lacks_host_base(const Change& change) { return change.before && change.before->unlike_host; }

/// A warning may hold a sandbox's file names, and a line break in one must not start a diff of its own.
std::string as_comment(std::string text) {
  std::ranges::replace_if(text, [](char byte) { return static_cast<unsigned char>(byte) < ' '; }, '?');
  return "# " + text + "\n";
}

}  // namespace

bool has_reserved_name(const Change& change) {
  static const RE2 own_folder(R"((?is)(^|[/\\])(\.git|git~1)[ .]*($|[/\\:]))", RE2::Latin1);
  static const RE2 modules(R"((?is)(^|[/\\])(\.gitmodules|gitmod~[1-4])[ .]*($|[/\\:]))", RE2::Latin1);
  const auto is_link = [](const auto& version) { return version && version->kind == FileKind::link; };
  return RE2::PartialMatch(change.path, own_folder) ||
         ((is_link(change.before) || is_link(change.after)) && RE2::PartialMatch(change.path, modules));
}

void write_patch(const ChangeSet& change_set, const std::string& project_prefix,
                 const std::vector<std::string>& warnings, const Contents& contents, const ByteSink& sink) {
  for (const auto& warning : warnings) sink(as_comment(warning));
  // In a sub-folder of a repository, git reads its own format's paths from the top, and silently skips
  // others. A plain diff's paths start where it runs, so that form also suits a copy of the folder.
  const bool plain = !project_prefix.empty() && std::ranges::all_of(change_set.changes, is_plain_text_change);
  const auto cutoff = size_cutoff(change_set);
  for (const auto& change : change_set.changes) {
    if (is_too_large(change, cutoff) || lacks_host_base(change) || has_reserved_name(change)) continue;
    plain ? sink(unified_diff(change, contents)) : write_git_diff(change, project_prefix, contents, sink);
  }
}

std::vector<std::string> omission_warnings(const ChangeSet& change_set) {
  constexpr std::size_t kExamples = 5;
  std::vector<std::string> warnings;
  const auto warn_of = [&](const auto& is_omitted, const std::string& reason) {
    std::vector<std::string> examples;
    std::int64_t count = 0;
    for (const auto& change : change_set.changes) {
      if (!is_omitted(change)) continue;
      ++count;
      if (examples.size() < kExamples) examples.push_back(abbreviate(change.path, 200));
    }
    if (count > 0) {
      warnings.push_back(fmt::format("The patch leaves out {} {}: {}", counted(count, "file"), reason,
                                     join(examples, ", ")));
    }
  };
  warn_of([cutoff = size_cutoff(change_set)](const Change& change) { return is_too_large(change, cutoff); },
          fmt::format("beyond the {} that git takes in one patch, or beyond MAX_PROJECT_BYTES",
                      format_byte_size(kMaxNewBytes)));
  warn_of(has_reserved_name, "with a name that git refuses");
  warn_of(lacks_host_base, "that the host has in another form (inspect_changes shows the edit)");
  return warnings;
}

}  // namespace sandbox::workspace

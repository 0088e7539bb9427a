#include "project/changes/patch.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "project/changes/diff.hpp"
#include "project/changes/held_deletions.hpp"
#include "project/git/git_filters.hpp"

namespace sandbox::project {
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

std::set<std::string> held_from_patch(const ChangeSet& change_set) {
  const auto cutoff = size_cutoff(change_set);
  std::vector<std::string> omissions;
  for (const auto& change : change_set.changes) {
    if (change.after && (is_too_large(change, cutoff) || has_reserved_name(change)))
      omissions.push_back(change.path);
  }
  for (const auto& side : change_set.side_files) {
    if (side.is_owed) omissions.push_back(side.path);
  }
  return hold_deletions(change_set.changes, omissions, {});
}

/// `git apply` cleans the host's file first, and then finds other bytes than the patch starts from.
std::optional<std::string> filter_warning(const ChangeSet& change_set) {
  static const RE2 plain_name(R"([\w.-]+)");
  std::vector<std::string> paths;
  std::set<std::string> filters;
  for (const auto& change : change_set.changes) {
    if (!change.before || change.before->git_filter.empty()) continue;
    paths.push_back(abbreviate(change.path, 200));
    filters.insert(change.before->git_filter);
  }
  if (paths.empty()) return std::nullopt;
  std::string options;
  for (const auto& name : filters) {
    options += fmt::format(
        " -c filter.{0}.process= -c filter.{0}.clean= -c filter.{0}.smudge= -c filter.{0}.required=false",
        name);
  }
  const bool can_be_turned_off = std::ranges::all_of(filters, [](const std::string& name) {
    return name != kEncodingFilter && RE2::FullMatch(name, plain_name);
  });
  return fmt::format(
      "A plain 'git apply' refuses this patch, since git stores {} through a filter, as Git LFS does. Use "
      "apply_changes or 'sandbox-mcp apply'{}",
      some_of(paths), can_be_turned_off ? ", or turn the filter off: git" + options + " apply" : ".");
}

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
  const bool plain =
      !project_prefix.empty() && std::ranges::all_of(change_set.changes, [&](const Change& change) {
        return is_plain_text_change(change, contents);
      });
  const auto cutoff = size_cutoff(change_set);
  const auto held = held_from_patch(change_set);
  for (const auto& change : change_set.changes) {
    if (is_too_large(change, cutoff) || lacks_host_base(change) || has_reserved_name(change) ||
        held.contains(change.path))
      continue;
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
  warn_of([held = held_from_patch(change_set)](const Change& change) { return held.contains(change.path); },
          "whose deletion may be half of a move to a path that is left out");
  std::vector<std::string> owed;
  for (const auto& side : change_set.side_files) {
    if (side.is_owed) owed.push_back(abbreviate(side.path, 200));
  }
  if (!owed.empty()) {
    warnings.push_back(
        fmt::format("The patch leaves out {} at secret or excluded paths, which an apply writes if 'paths' "
                    "names them: {}",
                    counted(std::ssize(owed), "new file"), some_of(owed)));
  }
  if (auto warning = filter_warning(change_set)) warnings.push_back(std::move(*warning));
  return warnings;
}

}  // namespace sandbox::project

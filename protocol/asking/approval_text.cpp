#include "protocol/asking/approval_text.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"

namespace sandbox::protocol {
namespace {

constexpr std::size_t kMaxNameBytes = 240;
/// Each list has room of its own, so that no flood of one kind pushes another out.
constexpr std::size_t kCallOutBytes = 6000;
constexpr std::size_t kFileListBytes = 2000;
constexpr std::size_t kWarningBytes = 1000;

/// As a code span, in which Markdown means nothing, and with nothing in it that could end the span or open a
/// tag. A run of blanks is shortened, since it could push the rest to where a line seems to begin.
std::string code_span(std::string_view text) {
  static const RE2 blanks(
      R"([\p{Zs}\x{115F}\x{1160}\x{2800}\x{3164}\x{FFA0}][\p{Zs}\p{Cf}\x{115F}\x{1160}\x{2800}\x{3164}\x{FFA0}]+)");
  auto plain = printable(text);
  RE2::GlobalReplace(&plain, blanks, "␣␣");
  std::string span = "`";
  for (const char letter : plain) {
    span += letter == '`' ? R"(\x60)" : letter == '<' ? R"(\x3c)" : std::string(1, letter);
  }
  return span + "`";
}

/// A long one loses its middle, since both ends say what it is.
std::string name(std::string_view text) {
  if (text.size() <= kMaxNameBytes) return code_span(text);
  return code_span(
      fmt::format("{}…{}", utf8_head(text, kMaxNameBytes / 2), utf8_tail(text, kMaxNameBytes / 2)));
}

template <class Item, class Describe>
std::string section(std::string_view title, const std::vector<Item>& items, std::size_t room,
                    Describe describe) {
  if (items.empty()) return "";
  std::string lines;
  std::size_t shown = 0;
  for (; shown < items.size() && lines.size() < room; ++shown) lines += "- " + describe(items[shown]) + "\n";
  if (shown < items.size()) lines += fmt::format("- and {} more, not shown here\n", items.size() - shown);
  return fmt::format("{} ({}):\n{}\n", title, items.size(), lines);
}

template <class Test>
std::vector<const TouchedFile*> files_where(const ApplyOutcome& plan, Test test) {
  std::vector<const TouchedFile*> files;
  for (const auto& file : plan.files) {
    if (std::invoke(test, file)) files.push_back(&file);
  }
  return files;
}

std::string describe_commit(const ShownCommit& commit) {
  std::vector<std::string> paths;
  std::ranges::transform(commit.paths, std::back_inserter(paths), name);
  return fmt::format("{} {}: {}", commit.id.substr(0, 7), name(commit.subject),
                     paths.empty() ? "no file" : some_of(paths));
}

std::string describe_link(const TouchedFile* file) {
  return fmt::format("{} to {}", name(file->change.path), name(file->link_target.value_or("")));
}

std::string describe_file(const TouchedFile* file) {
  const auto& change = file->change;
  const auto what = file->link_target ? "link " + describe_link(file)
                    : change.binary
                        ? name(change.path) + ", binary"
                        : fmt::format("{} +{} -{}", name(change.path), change.insertions, change.deletions);
  return fmt::format("{} {}{}", name_of(change.type()), what,
                     file->is_merged ? ", merged with your edits" : "");
}

}  // namespace

std::string approval_text(const ApplyOutcome& plan, const std::string& diff_command, bool is_asked_again) {
  const auto& totals = plan.totals;
  std::string text = is_asked_again
                         ? "Nothing was written: the sandbox or the project changed while you were asked.\n\n"
                         : "";
  if (plan.branch) {
    text += fmt::format(
        "Put the work of {} on the branch {} of {}, at {}? Your files and your current branch stay as they "
        "are.\n\n",
        plan.experiment_id, name(plan.branch->name), code_span(plan.project_path),
        plan.branch->tip.substr(0, 12));
    text += section("Commits", plan.branch->commits, kCallOutBytes, describe_commit);
  } else {
    text +=
        fmt::format("Apply the changes of {} to {}?\n\n", plan.experiment_id, code_span(plan.project_path));
  }
  text += fmt::format("{}: {} modified, {} created, {} deleted. Lines: +{} -{}.\n\n",
                      counted(totals.files_changed(), "file"), totals.files_modified, totals.files_created,
                      totals.files_deleted, totals.insertions, totals.deletions);
  text += section("Links that point out of the project", files_where(plan, &TouchedFile::leaves_project),
                  kCallOutBytes, describe_link);
  text += section("New executables", files_where(plan, &TouchedFile::is_new_executable), kCallOutBytes,
                  [](const TouchedFile* file) { return name(file->change.path); });
  // If the list is cut, what touches the person's own files is the last to go.
  const auto is_there = [](const TouchedFile& file) { return file.change.before.has_value(); };
  auto files = files_where(plan, is_there);
  std::ranges::copy(files_where(plan, std::not_fn(is_there)), std::back_inserter(files));
  text += section("Files", files, kFileListBytes, describe_file);
  text +=
      section("Left out", plan.left_out, kWarningBytes, [](const Conflict& one) { return name(one.path); });
  text += section("Warnings", plan.warnings, kWarningBytes, name);
  return text + fmt::format("To read it all, run {}. To apply it, tick \"{}\" and accept.",
                            code_span(diff_command), kApprovalLabel);
}

}  // namespace sandbox::protocol

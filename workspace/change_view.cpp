#include "workspace/change_view.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/error.hpp"
#include "workspace/diff.hpp"

namespace sandbox::workspace {
namespace {

std::int64_t size_of(const std::optional<FileVersion>& version) { return version ? version->size : 0; }

class ViewBuilder {
 public:
  ViewBuilder(ChangeView& view, const ViewLimits& limits, const Contents& contents)
      : view_(view), limits_(limits), contents_(contents) {}

  void add_all(const ChangeSet& change_set, ChangeType type, std::vector<std::string>& paths) {
    auto room = limits_.bytes_per_list;
    for (const auto& change : change_set.changes) {
      if (change.type() != type) continue;
      room -= std::ssize(change.path) + 3;
      if (room >= 0) paths.push_back(change.path);
      if (room < 0) cut("The lists of paths are cut; totals has the full counts.");
      if (!change.is_stored()) cut("Some files are too large to keep, together over MAX_PROJECT_BYTES.");
      if (!add_entry(change)) {
        cut(fmt::format("changes lists the first {} of {} files.", view_.changes.size(),
                        change_set.changes.size()));
      }
    }
  }

  void add_diff(ShownChange& shown) {
    const auto& change = shown.change;
    if (change.binary) return;
    if (std::max(size_of(change.before), size_of(change.after)) > limits_.max_file_bytes) {
      cut(fmt::format("Files over {} show no diff.", format_byte_size(limits_.max_file_bytes)));
      return;
    }
    // One long diff, such as a lockfile's, must leave room for the others.
    if (room_ <= 0) return cut("Later diffs are left out.");
    const auto room = static_cast<std::size_t>(std::min(room_, std::max(room_ / 2, kKiB)));
    auto diff = unified_diff(change, contents_);
    if (diff.size() > room) {
      cut("Long diffs are cut.");
      diff.resize(std::string_view(diff).substr(0, room).rfind('\n') + 1);
      diff += "[... diff cut ...]\n";
    }
    room_ -= std::ssize(diff);
    shown.diff = std::move(diff);
  }

 private:
  bool add_entry(const Change& change) {
    // What an entry's other fields take as JSON.
    constexpr std::int64_t kEntryBytes = 110;
    if (std::ssize(view_.changes) >= limits_.max_files || room_ <= 0) return false;
    room_ -= std::ssize(change.path) + kEntryBytes;
    const bool has_size = change.after && change.after->size <= limits_.max_file_bytes;
    view_.changes.push_back({change, has_size ? std::optional(change.after->size) : std::nullopt});
    return true;
  }

  void cut(const std::string& note) {
    view_.truncated = true;
    if (std::ranges::find(view_.notes, note) == view_.notes.end()) view_.notes.push_back(note);
  }

  ChangeView& view_;
  const ViewLimits& limits_;
  const Contents& contents_;
  std::int64_t room_ = limits_.bytes_of_changes;
};

void check_patch_size(const ChangeSet& change_set) {
  // It is built in memory, and travels as one message.
  constexpr std::int64_t kMaxBytes = 128 * kMiB;
  std::int64_t bytes = 0;
  for (const auto& change : change_set.changes) {
    bytes += std::min(size_of(change.before), kMaxBytes + 1) + std::min(size_of(change.after), kMaxBytes + 1);
    if (change.is_stored() && bytes <= kMaxBytes) continue;
    throw Error(
        ErrorCode::policy_violation,
        fmt::format("The patch is too large: at '{}', the changed files pass {} or MAX_PROJECT_BYTES. Delete "
                    "large generated files in the sandbox, or take them with collect_artifacts.",
                    change.path, format_byte_size(kMaxBytes)),
        {{"field", "patch"}, {"value", bytes}, {"limit", kMaxBytes}});
  }
}

}  // namespace

ChangeView view_changes(const std::string& experiment_id, const ChangeSet& change_set,
                        const ViewLimits& limits, const Contents& contents) {
  ChangeView view{.experiment_id = experiment_id, .totals = stats_of(change_set)};
  ViewBuilder builder(view, limits, contents);
  builder.add_all(change_set, ChangeType::modified, view.modified);
  builder.add_all(change_set, ChangeType::created, view.created);
  builder.add_all(change_set, ChangeType::deleted, view.deleted);
  if (limits.include_diffs) {
    for (auto& shown : view.changes) builder.add_diff(shown);
  }
  if (view.truncated)
    view.notes.push_back(fmt::format("The whole patch is at sandbox://experiments/{}/patch", experiment_id));
  return view;
}

std::string render_patch(const ChangeSet& change_set, const std::string& project_prefix,
                         const Contents& contents) {
  check_patch_size(change_set);
  // In a sub-folder of a repository, git reads its own format's paths from the top, and silently skips
  // others. A plain diff's paths start where it runs, so that form also suits a copy of the folder.
  const bool plain = !project_prefix.empty() && std::ranges::all_of(change_set.changes, is_plain_text_change);
  std::string patch;
  for (const auto& change : change_set.changes) {
    patch += plain ? unified_diff(change, contents) : git_diff(change, project_prefix, contents);
  }
  return patch;
}

}  // namespace sandbox::workspace

#include "project/changes/change_view.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/globs.hpp"
#include "core/base/text.hpp"
#include "project/changes/diff.hpp"

namespace sandbox::project {
namespace {

std::int64_t size_of(const std::optional<FileVersion>& version) { return version ? version->size : 0; }

std::string with_bad_bytes_escaped(std::string_view diff) {
  std::vector<std::string> lines;
  for (const auto line : split(diff, '\n'))
    lines.push_back(is_utf8(line) ? std::string(line) : printable(line, "\t\r"));
  return join(lines, "\n");
}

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

      if (std::ssize(view_.changes) < limits_.max_files && room_ > 0) {
        // What an entry's other fields take as JSON.
        constexpr std::int64_t kEntryBytes = 110;
        room_ -= std::ssize(change.path) + kEntryBytes;
        const bool has_size = change.after && change.after->size <= limits_.max_file_bytes;
        view_.changes.push_back({change, has_size ? std::optional(change.after->size) : std::nullopt});
      } else {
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

    if (room_ <= 0) return cut("Later diffs are left out.");
    // One long diff, such as a lockfile's, must leave room for the others.
    const auto share = &shown == &view_.changes.back() ? room_ : std::max(room_ / 2, kKiB);
    const auto room = static_cast<std::size_t>(std::min(room_, share));
    auto diff = unified_diff(change, contents_);
    if (!is_utf8(diff)) {
      diff = with_bad_bytes_escaped(diff);
      note("Some text is not UTF-8. Its diff shows such bytes as \\xNN; a patch and an apply keep them.");
    }
    if (diff.size() > room) {
      cut("Long diffs are cut.");
      diff.resize(std::string_view(diff).substr(0, room).rfind('\n') + 1);
      diff += "[... diff cut ...]\n";
    }
    room_ -= std::ssize(diff);
    shown.diff = std::move(diff);
  }

 private:
  void note(const std::string& text) {
    if (std::ranges::find(view_.notes, text) == view_.notes.end()) view_.notes.push_back(text);
  }

  void cut(const std::string& text) {
    view_.truncated = true;
    note(text);
  }

  ChangeView& view_;
  const ViewLimits& limits_;
  const Contents& contents_;
  std::int64_t room_ = limits_.bytes_of_changes;
};

}  // namespace

ChangeView view_changes(const std::string& experiment_id, ChangeSet change_set, const ViewLimits& limits,
                        const Contents& contents) {
  ChangeView view{.experiment_id = experiment_id,
                  .totals = stats_of(change_set),
                  .excluded_paths = change_set.excluded_paths};
  if (!limits.paths.empty()) {
    std::erase_if(change_set.changes,
                  [&](const Change& change) { return !any_glob_covers(limits.paths, change.path); });
    view.notes.push_back(fmt::format("'paths' chose {} of {}.", change_set.changes.size(),
                                     counted(view.totals.files_changed(), "changed file")));
  }
  view.chosen = stats_of(change_set);
  ViewBuilder builder(view, limits, contents);
  builder.add_all(change_set, ChangeType::modified, view.modified);
  builder.add_all(change_set, ChangeType::created, view.created);
  builder.add_all(change_set, ChangeType::deleted, view.deleted);
  if (limits.include_diffs) {
    for (auto& shown : view.changes) builder.add_diff(shown);
  }
  if (view.truncated) {
    view.notes.push_back(fmt::format(
        "Pass 'paths' to see some files in full. The whole patch is at sandbox://experiments/{}/patch",
        experiment_id));
  }
  return view;
}

}  // namespace sandbox::project

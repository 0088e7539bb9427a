#include "workspace/changes.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "core/paths.hpp"
#include "workspace/diff.hpp"
#include "workspace/path_filter.hpp"

namespace sandbox::workspace {
namespace {

bool is_untouched(const FileVersion& version, const FileInfo& file) {
  return file.stamp != 0 && file.stamp == version.stamp;
}

class Detector {
 public:
  Detector(const Baseline& baseline, Guest& guest, Contents& contents, const Settings& settings,
           const FoundSame& found_same)
      : guest_(guest),
        contents_(contents),
        settings_(settings),
        found_same_(found_same),
        filter_(baseline.rules),
        unlisted_(folders_of(baseline)) {
    for (const auto& entry : baseline.entries) {
      known_.emplace(entry.path, Known{&entry});
      path_bytes_left_ +=
          std::ssize(entry.path) + (entry.version.kind == FileKind::link ? entry.version.size : 0);
    }
  }

  ChangeSet detect(const ChangeSet& previous, Keep keep) && {
    // All known folders go in one request; each level of new ones takes another.
    while (!unlisted_.empty()) {
      top_changed_ns_ =
          guest_.list(std::exchange(unlisted_, {}), [this](FileInfo file) { observe(std::move(file)); });
    }
    for (const auto& file : smallest_first()) {
      const auto& path = file.path;
      const auto earlier = std::ranges::lower_bound(previous.changes, path, {}, &Change::path);
      const bool is_known = earlier != previous.changes.end() && earlier->path == path && earlier->after &&
                            earlier->is_stored() && is_untouched(*earlier->after, file);
      if (is_known) {
        budget_ -= earlier->after->size;
        result_.changes.push_back(*earlier);
      } else if (keep == Keep::diffable && is_large_and_resized(file)) {
        record(path, FileVersion{file.kind, file.permissions, file.size, "", file.stamp});
      } else {
        record(path, fetch(file));
      }
      result_.last_edit_ns = std::max(result_.last_edit_ns, file.changed_ns);
    }
    for (const auto& [path, known] : known_) {
      if (known.is_folder() || known.is_left_behind() || known.present) continue;
      record(known.entry->path, std::nullopt);
      result_.last_edit_ns = std::max(result_.last_edit_ns, deleted_at_ns(path));
    }
    std::ranges::sort(result_.changes, {}, &Change::path);
    for (const auto& ranked : excluded_) result_.excluded_paths.push_back(std::get<std::string>(ranked));
    return std::move(result_);
  }

 private:
  struct Known {
    const BaselineEntry* entry;
    bool present = false;
    std::int64_t changed_ns = 0;

    bool is_folder() const { return entry->version.kind == FileKind::folder; }
    /// The host has something here that the sandbox never got, so no patch could create it.
    bool is_left_behind() const { return entry->version.kind == FileKind::other; }
  };

  Known* find(std::string_view path) {
    const auto found = known_.find(path);
    return found == known_.end() ? nullptr : &found->second;
  }

  void observe(FileInfo file) {
    // Both bound what a sandbox can make this process hold.
    path_bytes_left_ -= std::ssize(file.path) + std::ssize(file.link_target);
    const auto most_entries = std::ssize(known_) + 2 * settings_.max_project_files;
    if (++entries_ > most_entries || path_bytes_left_ < 0) {
      throw too_many_files(settings_);
    }
    if (file.kind == FileKind::other) return;

    const bool is_folder = file.kind == FileKind::folder;
    auto* known = find(file.path);
    if (known != nullptr ? known->is_left_behind() : !is_projects(file.path, is_folder)) {
      return note_excluded(abbreviate(file.path, 200) + (is_folder ? "/" : ""));
    }
    if (known != nullptr && known->is_folder() == is_folder) {
      known->present = true;
      known->changed_ns = file.changed_ns;
      if (is_folder || is_untouched(known->entry->version, file)) return;
    }
    if (is_folder) {
      unlisted_.push_back(std::move(file.path));
    } else {
      touched_.push_back(std::move(file));
    }
  }

  /// Keeps caches last, and else the shortest, since those lie nearest the top, where work is likelier than
  /// litter.
  void note_excluded(const std::string& path) {
    excluded_.emplace(is_cache(path), path.size(), path);
    if (excluded_.size() > ChangeSet::kMostExcludedPaths) excluded_.erase(std::prev(excluded_.end()));
  }

  bool is_projects(const std::string& path, bool is_folder) {
    const auto* parent = find(parent_of(path));
    return !filter_.judge_new(path, is_folder, parent != nullptr ? parent->entry : nullptr);
  }

  /// So that if the budget runs out, it is a generated giant that is left, and not an edit.
  std::vector<FileInfo> smallest_first() {
    auto files = std::move(touched_);
    // A name that changed during the listing may have come twice.
    std::ranges::sort(files, {}, &FileInfo::path);
    files.erase(std::ranges::unique(files, {}, &FileInfo::path).begin(), files.end());
    std::ranges::sort(files, {}, &FileInfo::size);
    return files;
  }

  /// Then it is known to have changed, and has no lines to count.
  bool is_large_and_resized(const FileInfo& file) {
    const auto* known = find(file.path);
    return file.size > kMaxTextBytes && (known == nullptr || known->entry->version.size != file.size);
  }

  /// Nothing if the file has gone since it was listed.
  std::optional<FileVersion> fetch(const FileInfo& file) {
    std::optional<Unread> unread;
    const auto stored = contents_.put([&](const ByteSink& sink) {
      if (file.kind == FileKind::link) return source_of(file.link_target)(sink);
      // What is discarded counts too, or each endless file could use the whole budget.
      unread = guest_.read(file.path, Links::refuse, std::max<std::int64_t>(budget_, 0),
                           [&](std::string_view bytes) {
                             budget_ -= std::ssize(bytes);
                             sink(bytes);
                           });
      return !unread;
    });
    if (unread && unread->reason != Unread::too_large) return std::nullopt;
    return FileVersion{file.kind, file.permissions, unread ? file.size : stored.size, stored.digest,
                       file.stamp};
  }

  void record(const std::string& path, std::optional<FileVersion> after) {
    Change change{.path = path, .after = std::move(after)};
    if (const auto* known = find(path); known != nullptr && !known->is_folder()) {
      change.before = known->entry->version;
    }
    if (is_same(change.before, change.after)) {
      if (change.after && found_same_) found_same_(path, change.after->stamp);
      return;
    }
    count_lines(change, contents_);
    result_.changes.push_back(std::move(change));
  }

  /// A deletion dates the nearest folder that is left.
  std::int64_t deleted_at_ns(std::string_view path) {
    for (path = parent_of(path); !path.empty(); path = parent_of(path)) {
      if (const auto* folder = find(path); folder != nullptr && folder->present) return folder->changed_ns;
    }
    return top_changed_ns_;
  }

  Guest& guest_;
  Contents& contents_;
  const Settings& settings_;
  const FoundSame& found_same_;
  PathFilter filter_;
  std::vector<std::string> unlisted_;
  std::unordered_map<std::string_view, Known> known_;
  std::vector<FileInfo> touched_;
  std::int64_t top_changed_ns_ = 0;
  std::int64_t entries_ = 0;
  std::int64_t path_bytes_left_ = 64 * kMiB;
  /// How much more changed content may be kept.
  std::int64_t budget_ = settings_.max_project_bytes;
  std::set<std::tuple<bool, std::size_t, std::string>> excluded_;
  ChangeSet result_;
};

}  // namespace

ChangeSet detect_changes(const Baseline& baseline, const ChangeSet& previous, Keep keep, Guest& guest,
                         Contents& contents, const Settings& settings, const FoundSame& found_same) {
  return Detector(baseline, guest, contents, settings, found_same).detect(previous, keep);
}

std::vector<std::string> folders_of(const Baseline& baseline) {
  std::vector<std::string> folders{""};
  for (const auto& entry : baseline.entries) {
    if (entry.version.kind == FileKind::folder) folders.push_back(entry.path);
  }
  return folders;
}

Error too_many_files(const Settings& settings) {
  return {ErrorCode::policy_violation,
          "The workspace holds too many files to examine. Delete generated ones, or move them out of the "
          "workspace.",
          {{"field", "MAX_PROJECT_FILES"}, {"limit", settings.max_project_files}}};
}

}  // namespace sandbox::workspace

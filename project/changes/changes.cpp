#include "project/changes/changes.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "core/base/digest.hpp"
#include "core/base/globs.hpp"
#include "core/base/paths.hpp"
#include "project/changes/diff.hpp"
#include "project/changes/moved_away.hpp"
#include "project/changes/survey.hpp"
#include "project/files/path_lists.hpp"

namespace sandbox::project {
namespace {

/// Side files are mostly build output, which must neither hold up a destroy nor fill the disk.
constexpr std::int64_t kMaxSideBytes = 256 * kMiB;
constexpr std::int64_t kMaxSideFiles = 10'000;

bool is_current(const FileVersion& version, const FileInfo& file) {
  return !version.digest.empty() && file.stamp != 0 && file.stamp == version.stamp;
}

FileVersion unfetched(const FileInfo& file) {
  return {file.kind, file.permissions, file.size, "", file.stamp};
}

std::optional<std::vector<std::string>> wanted_by(const Look& look) {
  if (look.keep == Keep::diffable) return std::nullopt;
  return look.keep == Keep::side_files_too ? std::vector<std::string>{"*"} : look.named;
}

class Detector {
 public:
  Detector(const Baseline& baseline, const ChangeSet& previous, const Look& look, FileTree& workspace,
           Contents& contents, const Settings& settings)
      : baseline_(baseline),
        previous_(previous),
        look_(look),
        workspace_(workspace),
        contents_(contents),
        survey_(survey_workspace(baseline, wanted_by(look), workspace, settings)),
        budget_(settings.max_project_bytes) {
    for (const auto& [path, known] : survey_.known) {
      const auto& version = known.entry->version;
      if (known.is_untouched || version.kind != FileKind::file) continue;
      // Its file may have been moved, or only touched.
      moved_sizes_.insert(version.size);
      moved_digests_.insert(version.digest);
    }
    for (const auto& change : previous.changes) {
      const auto& after = change.after;
      const bool has_gone = after && after->size > kMaxTextBytes && !after->digest.empty() &&
                            std::ranges::count(survey_.touched, change.path, &FileInfo::path) == 0;
      if (has_gone) moved_sizes_.insert(after->size);
    }
  }

  ChangeSet detect(const FoundSame& found_same) && {
    for (const auto& file : smallest_first()) {
      const auto* earlier = find_by_path(previous_.changes, file.path);
      if (earlier != nullptr && earlier->after && is_current(*earlier->after, file)) {
        charge(*earlier->after);
        result_.changes.push_back(*earlier);
      } else {
        const bool can_wait = look_.keep == Keep::diffable && is_large_and_new(file);
        record(file.path, can_wait ? unfetched(file) : fetch(file), found_same);
      }
      result_.last_edit_ns = std::max(result_.last_edit_ns, file.changed_ns);
    }
    for (const auto& [path, known] : survey_.known) {
      if (known.is_folder() || known.is_left_behind() || known.is_present) continue;
      record(known.entry->path, std::nullopt, found_same);
      result_.last_edit_ns = std::max(result_.last_edit_ns, deleted_at_ns(path));
    }
    std::ranges::sort(result_.changes, {}, &Change::path);
    if (look_.keep != Keep::diffable) add_moved_away();
    keep_side_files();
    result_.excluded_paths = std::move(survey_.excluded_paths);
    result_.excluded_caches = survey_.excluded_caches;
    return std::move(result_);
  }

 private:
  /// So that if the budget runs out, it is a generated giant that is left, and not an edit.
  std::vector<FileInfo> smallest_first() {
    auto files = std::move(survey_.touched);
    // A name that changed during the listing may have come twice.
    std::ranges::sort(files, {}, &FileInfo::path);
    files.erase(std::ranges::unique(files, {}, &FileInfo::path).begin(), files.end());
    std::ranges::sort(files, {}, &FileInfo::size);
    return files;
  }

  /// Then it is known to have changed, and has no lines to count.
  bool is_large_and_new(const FileInfo& file) const {
    return file.size > kMaxTextBytes && !moved_sizes_.contains(file.size);
  }

  /// Bytes that the baseline has take no more room.
  void charge(const FileVersion& version) {
    if (!moved_digests_.contains(version.digest)) budget_ -= version.size;
  }

  /// Nothing if the file has gone since it was listed.
  std::optional<FileVersion> fetch(const FileInfo& file) {
    const bool may_be_moved = file.size > budget_ && moved_sizes_.contains(file.size);
    const auto max_bytes = may_be_moved ? file.size : std::max<std::int64_t>(budget_, 0);
    std::optional<Unread> unread;
    std::int64_t received = 0;
    const auto stored = contents_.put([&](const ByteSink& sink) {
      if (file.kind == FileKind::link) return source_of(file.link_target)(sink);
      Digest digest(Digest::sha256);
      unread = workspace_.read(file.path, Links::refuse, max_bytes, [&](std::string_view bytes) {
        received += std::ssize(bytes);
        if (may_be_moved) digest.add(bytes);
        sink(bytes);
      });
      return !unread && (!may_be_moved || moved_digests_.contains(std::move(digest).hex()));
    });
    // What is discarded counts too, or each endless file could use the whole budget.
    if (!moved_digests_.contains(stored.digest)) budget_ -= received;
    if (unread && unread->reason != Unread::too_large) return std::nullopt;
    if (stored.digest.empty()) return unfetched(file);
    return FileVersion{file.kind, file.permissions, stored.size, stored.digest, file.stamp};
  }

  void record(const std::string& path, std::optional<FileVersion> after, const FoundSame& found_same) {
    Change change{.path = path, .after = std::move(after)};
    if (const auto* known = survey_.find(path); known != nullptr && !known->is_folder()) {
      change.before = known->entry->version;
    }
    if (is_same(change.before, change.after)) {
      if (change.after && found_same) found_same(path, change.after->stamp);
      return;
    }
    count_lines(change, contents_);
    result_.changes.push_back(std::move(change));
  }

  void add_moved_away() {
    auto& entries = survey_.side_entries;
    auto moved = find_moved_away(survey_, result_.changes, workspace_);
    std::unordered_set<std::string_view> paths;
    for (const auto& entry : moved) paths.insert(entry.file.path);
    std::erase_if(entries, [&](const SideEntry& entry) { return paths.contains(entry.file.path); });
    std::ranges::move(moved, std::back_inserter(entries));
  }

  /// They get what the changes have left of the budget. A few files in one place are likelier to be work
  /// than thousands are, so those come first.
  void keep_side_files() {
    auto& entries = survey_.side_entries;
    const std::unordered_set<std::string_view> applied(baseline_.applied.begin(), baseline_.applied.end());
    std::map<std::string, std::int64_t> crowds;
    for (const auto& entry : entries) ++crowds[entry.excluded_root];
    std::ranges::sort(entries, {}, [&](const SideEntry& entry) {
      return std::tuple(!applied.contains(entry.file.path), !entry.is_owed, crowds.at(entry.excluded_root),
                        entry.file.size);
    });
    std::int64_t bytes_left = kMaxSideBytes;
    std::int64_t files_left = kMaxSideFiles;
    for (const auto& [file, excluded_root, is_owed] : entries) {
      const bool is_needed = applied.contains(file.path) || any_glob_covers(look_.named, file.path);
      const bool has_room = look_.keep == Keep::side_files_too && files_left > 0 && file.size <= bytes_left;
      const auto* earlier = find_by_path(previous_.side_files, file.path);
      std::optional version = unfetched(file);
      if (earlier != nullptr && is_current(earlier->version, file)) {
        version = earlier->version;
        charge(*version);
      } else if (has_room || (is_needed && (look_.keep != Keep::diffable || !is_large_and_new(file)))) {
        version = fetch(file);
      }
      if (!version) continue;
      if (!version->digest.empty()) {
        bytes_left -= version->size;
        --files_left;
      }
      result_.side_files.push_back({file.path, *version, excluded_root, is_owed});
    }
    auto& kept = result_.side_files;
    std::ranges::sort(kept, {}, &SideFile::path);
    kept.erase(std::ranges::unique(kept, {}, &SideFile::path).begin(), kept.end());
  }

  /// A deletion dates the nearest folder that is left.
  std::int64_t deleted_at_ns(std::string_view path) {
    for (path = parent_of(path); !path.empty(); path = parent_of(path)) {
      if (const auto* folder = survey_.find(path); folder != nullptr && folder->is_present)
        return folder->changed_ns;
    }
    return survey_.top_changed_ns;
  }

  const Baseline& baseline_;
  const ChangeSet& previous_;
  const Look& look_;
  FileTree& workspace_;
  Contents& contents_;
  Survey survey_;
  /// How much more changed content may be kept.
  std::int64_t budget_;
  /// Of stored files that may turn up under another name.
  std::unordered_set<std::int64_t> moved_sizes_;
  std::unordered_set<std::string_view> moved_digests_;
  ChangeSet result_;
};

}  // namespace

ChangeSet detect_changes(const Baseline& baseline, const ChangeSet& previous, const Look& look,
                         FileTree& workspace, Contents& contents, const Settings& settings,
                         const FoundSame& found_same) {
  return Detector(baseline, previous, look, workspace, contents, settings).detect(found_same);
}

}  // namespace sandbox::project

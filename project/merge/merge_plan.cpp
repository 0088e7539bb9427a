#include "project/merge/merge_plan.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "project/changes/changes.hpp"
#include "project/changes/diff.hpp"
#include "project/files/too_many_files.hpp"

namespace sandbox::project {
namespace {

std::uint32_t with_execution(std::uint32_t permissions, bool is_executable) {
  if (((permissions & 0100U) != 0) == is_executable) return permissions;
  return is_executable ? permissions | 0100U | ((permissions & 0044U) >> 2U) : permissions & ~0111U;
}

class Planner {
 public:
  Planner(MergeKind kind, const Incoming& incoming, FileTree& target, Contents& contents,
          const Settings& settings)
      : kind_(kind), incoming_(incoming), target_(target), contents_(contents), settings_(settings) {}

  MergePlan plan() && {
    std::set<std::string> folders = incoming_.old_folders;
    for (const auto& folder : incoming_.old_folders) add_folders_above(folder, folders);
    for (const auto& change : incoming_.changes)
      add_folders_above(change.path, change.after ? needed_ : folders);
    for (const auto& [folder, permissions] : incoming_.new_folders) add_folders_above(folder + "/.", needed_);
    folders.insert(needed_.begin(), needed_.end());
    list({folders.begin(), folders.end()});

    // Removals go first, since they may free a name.
    for (const auto& change : incoming_.changes) {
      if (!change.after) remove(change);
    }
    for (const auto& folder : incoming_.old_folders | std::views::reverse) {
      if (!needed_.contains(folder)) remove_if_empty(folder);
    }
    for (const auto& change : incoming_.changes) {
      if (change.after) put(change);
    }
    // Only a folder with files to hold is worth a conflict.
    for (const auto& [folder, permissions] : incoming_.new_folders) {
      if (obstacle_to(folder + "/.") == nullptr) make_folder(folder);
    }
    std::ranges::sort(plan_.conflicts, {}, &Conflict::path);
    return std::move(plan_);
  }

 private:
  static void add_folders_above(std::string_view path, std::set<std::string>& folders) {
    while (!path.empty() && folders.emplace(path = parent_of(path)).second) {
    }
  }

  void list(std::vector<std::string> folders) {
    std::erase_if(folders, [this](const auto& folder) { return !listed_.insert(folder).second; });
    target_.list(folders, [this](FileInfo file) {
      // This bounds what a sandbox can make this process hold.
      name_bytes_ += std::ssize(file.path) + std::ssize(file.link_target);
      if (std::ssize(present_) > 3 * settings_.max_project_files + 100'000 || name_bytes_ > 128 * kMiB) {
        throw too_many_files(settings_);
      }
      auto path = file.path;
      present_.insert_or_assign(std::move(path), std::move(file));
    });
    // A disk that ignores letter case lists `Src` as `src` too. Its files would then seem to have arrived
    // under their new names, and be deleted under the old.
    for (const auto& folder : folders) {
      if (folder.empty() || find(folder) != nullptr) continue;
      present_.erase(present_.lower_bound(folder + "/"), present_.lower_bound(folder + "0"));
    }
  }

  const FileInfo* find(std::string_view path) const {
    const auto found = present_.find(path);
    return found == present_.end() ? nullptr : &found->second;
  }

  /// What is no folder, where the path needs one.
  const FileInfo* obstacle_to(std::string_view path) const {
    for (path = parent_of(path); !path.empty(); path = parent_of(path)) {
      if (const auto* above = find(path); above != nullptr && above->kind != FileKind::folder) return above;
    }
    return nullptr;
  }

  bool is_into_sandbox() const { return kind_ == MergeKind::sync || overrules(); }
  bool overrules() const { return kind_ == MergeKind::reset; }
  const char* target_name() const { return is_into_sandbox() ? "the sandbox" : "the host"; }
  const char* source_name() const { return is_into_sandbox() ? "the host" : "the sandbox"; }

  /// On a file system with no modes, what an apply wrote reads back with another.
  bool is_unedited(const FileVersion& current, const std::optional<FileVersion>& base) const {
    return kind_ == MergeKind::undo && base ? current.kind == base->kind && current.digest == base->digest
                                            : is_same(current, base);
  }

  void conflict(const std::string& path, std::string reason) {
    plan_.conflicts.push_back({path, std::move(reason)});
  }

  void both_did(const std::string& path, std::string_view there, std::string_view here) {
    if (kind_ == MergeKind::undo) return conflict(path, fmt::format("it was {} after the apply", there));
    conflict(path, there == here
                       ? fmt::format("the host and the sandbox both {} it, differently", here)
                       : fmt::format("{} {} it, and {} {} it", target_name(), there, source_name(), here));
  }

  void blocked(const std::string& path, const FileInfo& obstacle) {
    conflict(path, fmt::format("{} has a {} at '{}', where a folder must be", target_name(),
                               obstacle.kind == FileKind::link ? "link" : "file", obstacle.path));
  }

  /// Nothing, and a conflict, if it cannot be had.
  std::optional<FileVersion> read(const FileInfo& file) {
    std::optional<Unread> unread;
    const auto stored = contents_.put([&](const ByteSink& sink) {
      if (file.kind == FileKind::link) return source_of(file.link_target)(sink);
      unread = target_.read(file.path, Links::refuse, budget_, [&](std::string_view bytes) {
        budget_ = std::max<std::int64_t>(budget_ - std::ssize(bytes), 0);
        sink(bytes);
      });
      return !unread;
    });
    if (!unread) return FileVersion{file.kind, file.permissions, stored.size, stored.digest, file.stamp};
    conflict(file.path, fmt::format("what {} has there is {}", target_name(),
                                    unread->reason == Unread::too_large ? "beyond MAX_PROJECT_BYTES"
                                                                        : "no regular file"));
    return std::nullopt;
  }

  void remove(const Change& change) {
    const auto& path = change.path;
    if (const auto* obstacle = obstacle_to(path); obstacle != nullptr && obstacle->kind == FileKind::link) {
      return blocked(path, *obstacle);
    }
    const auto* file = find(path);
    if (file == nullptr || file->kind == FileKind::folder) return;
    const auto current = read(*file);
    if (!current) return;
    if (!overrules() && !is_unedited(*current, change.before)) return both_did(path, "changed", "deleted");
    plan_.steps.push_back({path, current, std::nullopt});
    present_.erase(path);
  }

  const FileInfo* first_in(const std::string& folder) const {
    const auto next = present_.lower_bound(folder + "/");
    return next != present_.end() && next->first.starts_with(folder + "/") ? &next->second : nullptr;
  }

  bool remove_if_empty(const std::string& path) {
    const auto* folder = find(path);
    if (folder == nullptr || folder->kind != FileKind::folder || first_in(path) != nullptr) return false;
    plan_.steps.push_back({path, FileVersion{FileKind::folder, folder->permissions}, std::nullopt});
    present_.erase(path);
    return true;
  }

  /// Empty folders are in no list of changes, so those in it go with it.
  bool clear_away(const std::string& folder, int levels_left = 64) {
    list({folder});
    while (const auto* inner = first_in(folder)) {
      if (inner->kind != FileKind::folder || levels_left == 0 ||
          !clear_away(std::string(inner->path), levels_left - 1)) {
        return false;
      }
    }
    return remove_if_empty(folder);
  }

  void make_folder(const std::string& path) {
    if (path.empty() || find(path) != nullptr) return;
    make_folder(std::string(parent_of(path)));
    const auto given = incoming_.new_folders.find(path);
    const auto permissions =
        given != incoming_.new_folders.end() ? given->second : incoming_.folder_permissions;
    plan_.steps.push_back({path, std::nullopt, FileVersion{FileKind::folder, permissions}});
    present_[path] = {.path = path, .kind = FileKind::folder};
  }

  void put(const Change& change) {
    const auto& path = change.path;
    if (const auto* obstacle = obstacle_to(path)) return blocked(path, *obstacle);
    const auto* file = find(path);
    if (file != nullptr && file->kind == FileKind::folder) {
      if (!clear_away(path))
        return conflict(path, fmt::format("{} has a folder with files there", target_name()));
      file = nullptr;
    }
    if (file == nullptr) {
      if (change.before && !overrules()) return both_did(path, "deleted", "changed");
      make_folder(std::string(parent_of(path)));
      plan_.steps.push_back({path, std::nullopt, change.after});
      return;
    }
    const auto current = read(*file);
    if (!current || is_same(current, change.after)) return;
    if (overrules()) return plan_.steps.push_back({path, current, change.after});
    if (!change.before) return both_did(path, "created", "created");
    const auto result = combine(change, *current);
    if (!result || is_same(result, current)) return;
    if (result->digest != change.after->digest) plan_.merged.insert(path);
    plan_.steps.push_back({path, current, result});
  }

  /// Nothing, and a conflict, unless both sides' edits fit together.
  std::optional<FileVersion> combine(const Change& change, const FileVersion& current) {
    const auto& base = *change.before;
    auto result = *change.after;
    const bool are_files = current.kind == FileKind::file && result.kind == FileKind::file;
    if (!is_unedited(current, base) &&
        (kind_ == MergeKind::undo || !are_files || base.kind != FileKind::file)) {
      both_did(change.path, "changed", "changed");
      return std::nullopt;
    }
    if (!are_files) return result;
    if (kind_ != MergeKind::undo || current.permissions != base.permissions) {
      const auto& decider = result.is_executable() != base.is_executable() ? result : current;
      result.permissions = with_execution(current.permissions, decider.is_executable());
    }
    if (current.digest == base.digest || current.digest == result.digest) return result;
    if (result.digest == base.digest) {
      return FileVersion{FileKind::file, result.permissions, current.size, current.digest};
    }
    const auto text = merge_text(base, current, result, contents_);
    if (!text) {
      conflict(change.path, text.error());
      return std::nullopt;
    }
    const auto stored = contents_.put(source_of(*text));
    return FileVersion{FileKind::file, result.permissions, stored.size, stored.digest};
  }

  MergeKind kind_;
  const Incoming& incoming_;
  FileTree& target_;
  Contents& contents_;
  const Settings& settings_;
  /// The target, as far as it was listed, with the removals and the folders planned so far.
  std::map<std::string, FileInfo, std::less<>> present_;
  std::set<std::string> listed_;
  /// The folders that must be there afterwards.
  std::set<std::string> needed_;
  std::int64_t name_bytes_ = 0;
  std::int64_t budget_ = settings_.max_project_bytes;
  MergePlan plan_;
};

}  // namespace

MergePlan plan_merge(MergeKind kind, const Incoming& incoming, FileTree& target, Contents& contents,
                     const Settings& settings) {
  return Planner(kind, incoming, target, contents, settings).plan();
}

std::optional<FileVersion> as_file(const std::optional<FileVersion>& version) {
  return version && (version->kind == FileKind::file || version->kind == FileKind::link) ? version
                                                                                         : std::nullopt;
}

}  // namespace sandbox::project

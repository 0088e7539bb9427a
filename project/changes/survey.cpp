#include "project/changes/survey.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

#include "core/base/digest.hpp"
#include "core/base/globs.hpp"
#include "core/base/paths.hpp"
#include "core/base/sorted.hpp"
#include "core/policy/fixtures.hpp"
#include "core/policy/paths.hpp"
#include "project/changes/known_folders.hpp"
#include "project/changes/side_files.hpp"
#include "project/files/caches.hpp"
#include "project/files/path_filter.hpp"
#include "project/files/too_many_files.hpp"

namespace sandbox::project {
namespace {

/// By folder, so that each comes after those above it.
using Listing = std::map<std::string, std::vector<FileInfo>>;

/// Bounds what a sandbox can make this process hold.
struct Allowance {
  bool admits(const FileInfo& file) {
    path_bytes -= std::ssize(file.path) + std::ssize(file.link_target);
    return --entries >= 0 && path_bytes >= 0;
  }

  std::int64_t entries = 0;
  std::int64_t path_bytes = 64 * kMiB;
};

bool has_git_folder(const std::string& path) {
  return ("/" + to_lower(path) + "/").find("/.git/") != std::string::npos;
}

class Surveyor {
 public:
  Surveyor(const Baseline& baseline, const std::optional<std::vector<std::string>>& wanted,
           FileTree& workspace, const Settings& settings)
      : baseline_(baseline), wanted_(wanted), workspace_(workspace), settings_(settings) {
    survey_.known.reserve(baseline.entries.size());
    for (const auto& entry : baseline.entries) {
      survey_.known.emplace_back(entry.path, Survey::Known{&entry});
      ++allowance_.entries;
      allowance_.path_bytes +=
          std::ssize(entry.path) + (entry.version.kind == FileKind::link ? entry.version.size : 0);
    }
    sort_if_needed(survey_.known, &Survey::KnownPath::first);
  }

  Survey run(const std::vector<std::string>& dated) && {
    // All known folders go in one request; each level of new ones takes another.
    auto listing = list_known_folders(dated);
    filter_ = PathFilter(rules_still_in_force());
    for (const auto& [path, known] : survey_.known) {
      if (!known.is_left_behind()) filter_.learn_of_tracked(known.entry->path, known.is_folder());
    }
    while (true) {
      for (auto& [folder, files] : listing) sort_out(folder, files);
      if (unlisted_.empty()) break;
      listing = list_new_folders(std::exchange(unlisted_, {}));
    }
    while (!side_folders_.empty()) explore_side_folders();
    find_followed();
    name_excluded();
    return std::move(survey_);
  }

 private:
  struct SideFolder {
    std::string excluded_root;
    bool is_owed = false;
  };

  std::optional<std::string> read(const std::string& path, std::int64_t max_bytes) {
    std::string content;
    const auto unread =
        workspace_.read(path, Links::refuse, max_bytes, [&](auto bytes) { content += bytes; });
    return unread ? std::nullopt : std::optional(std::move(content));
  }

  FolderUse use_of(const std::vector<FileInfo>& files) {
    return use_of_folder(files, [this](const std::string& path) { return read(path, 4 * kKiB); });
  }

  /// Leaves out what is as the baseline has it.
  void note_listed(FileInfo file, Listing& listing) {
    if (!allowance_.admits(file)) throw too_many_files(settings_);
    if (file.kind == FileKind::other) return;
    const auto found = std::ranges::lower_bound(survey_.known, file.path, {}, &Survey::KnownPath::first);
    auto* known = found != survey_.known.end() && found->first == file.path ? &found->second : nullptr;
    if (known != nullptr && !known->is_left_behind() &&
        known->is_folder() == (file.kind == FileKind::folder)) {
      known->is_present = true;
      known->changed_ns = file.changed_ns;
      known->is_untouched = file.stamp != 0 && file.stamp == known->entry->version.stamp;
      if (known->is_folder() || known->is_untouched) return;
    }
    auto& files = listing[std::string(parent_of(file.path))];
    files.push_back(std::move(file));
  }

  Listing list_known_folders(const std::vector<std::string>& dated) {
    KnownFolders folders(survey_.known, dated);
    Listing listing;
    survey_.top_changed_ns = workspace_.list_changes(
        folders.paths(), folders.fingerprints(),
        [&](FileInfo file) { note_listed(std::move(file), listing); },
        [&](std::size_t position) { folders.note_unchanged(position); });
    return listing;
  }

  Listing list_new_folders(const std::vector<std::string>& folders) {
    Listing listing;
    survey_.top_changed_ns =
        workspace_.list(folders, [&](FileInfo file) { note_listed(std::move(file), listing); });
    return listing;
  }

  /// An apply brings the sandbox's ignore files too, so it is those that say what git would track.
  PathRules rules_still_in_force() {
    auto rules = baseline_.rules;
    auto& files = rules.ignore_files;
    for (const auto& [path, known] : survey_.known) {
      if (known.is_untouched || base_name(path) != ".gitignore") continue;
      const auto folder = join_path(rules.project_prefix, parent_of(path));
      const auto& digest = known.entry->version.digest;
      const auto old = std::ranges::find_if(std::views::reverse(files), [&](const IgnoreFile& file) {
        return file.folder == folder && sha256_of(file.text) == digest;
      });
      if (old != files.rend()) files.erase(std::next(old).base());
    }
    return rules;
  }

  void learn_ignore_file(const std::string& folder, const std::vector<FileInfo>& files) {
    const auto file = std::ranges::find(files, join_path(folder, ".gitignore"), &FileInfo::path);
    if (file == files.end() || file->kind != FileKind::file) return;
    if (auto text = read(file->path, ignore_bytes_left_)) {
      ignore_bytes_left_ -= std::ssize(*text);
      filter_.add_ignore_file(folder, std::move(*text));
    }
  }

  /// Only a folder with tracked files can be, since no other that is ignored gets listed as the project's.
  bool is_ignored(const std::string& folder) {
    if (folder.empty() || (survey_.find(folder) == nullptr && !filter_.is_absent_tracked(folder)))
      return false;
    if (const auto known = ignored_.find(folder); known != ignored_.end()) return known->second;
    const bool verdict = is_ignored(std::string(parent_of(folder))) || filter_.ignores(folder, true);
    return ignored_[folder] = verdict;
  }

  /// A folder that came with nothing but a `.gitkeep` or the like was only a place for a cache.
  bool has_projects_files(const std::string& folder) {
    if (folder.empty()) return true;
    return survey_.find(folder) != nullptr &&
           std::ranges::any_of(baseline_.entries, [&](const BaselineEntry& entry) {
             return parent_of(entry.path) == folder && !base_name(entry.path).starts_with(".git");
           });
  }

  void sort_out(const std::string& folder, std::vector<FileInfo>& files) {
    const auto use = use_of(files);
    if ((use == FolderUse::cache || use == FolderUse::build) && !has_projects_files(folder)) {
      excluded_[folder + "/"] = use == FolderUse::cache;
      if (wanted_ && (use == FolderUse::build || is_asked_for(folder)))
        side_folders_.emplace(folder, SideFolder{folder});
      std::erase_if(files, [this](const FileInfo& file) { return survey_.find(file.path) == nullptr; });
    }
    const bool has_environment =
        use != FolderUse::ordinary &&
        std::ranges::count(files, join_path(folder, "pyvenv.cfg"), &FileInfo::path) > 0;
    const bool is_in_ignored = is_ignored(folder);
    if (!is_in_ignored) learn_ignore_file(folder, files);
    for (const auto& file : files) filter_.learn_if_manifest(file.path);
    for (auto& file : files) {
      const bool is_folder = file.kind == FileKind::folder;
      // Its `bin` or `lib` may hold the agent's own files too, so those can still be named.
      const bool is_shared =
          has_environment && is_part_of_environment(file.path) && survey_.find(file.path) == nullptr;
      if (const auto exclusion = is_shared ? Exclusion::default_excluded : judge(file, is_in_ignored)) {
        set_aside(std::move(file), *exclusion);
      } else if (is_folder) {
        unlisted_.push_back(std::move(file.path));
      } else {
        survey_.touched.push_back(std::move(file));
      }
    }
  }

  std::optional<Exclusion> judge(const FileInfo& file, bool is_in_ignored) {
    const auto* known = survey_.find(file.path);
    if (known != nullptr && !known->is_left_behind()) return std::nullopt;
    const auto exclusion = filter_.judge_new(file.path, file.kind == FileKind::folder, is_in_ignored);
    if (known != nullptr) {
      return exclusion.value_or(has_secret_name(file.path) ? Exclusion::secret : Exclusion::default_excluded);
    }
    const bool is_certificate = exclusion == Exclusion::secret && file.kind == FileKind::file &&
                                filter_.may_be_certificate(file.path) &&
                                holds_only_certificates(read(file.path, kMiB).value_or(""));
    return is_certificate ? std::nullopt : exclusion;
  }

  void set_aside(FileInfo file, Exclusion exclusion) {
    if (file.path == ".git" && !baseline_.history.empty()) return;
    const bool is_folder = file.kind == FileKind::folder;
    excluded_[is_folder ? file.path + "/" : file.path] =
        exclusion == Exclusion::cache || exclusion == Exclusion::git_folder;
    if (exclusion == Exclusion::git_folder) return;
    if (!filter_.includes(file.path)) survey_.set_aside.push_back(file);
    // `include` makes no cache of what it brings, but that is still not worth saving unasked.
    const bool is_cache = exclusion == Exclusion::cache || has_cache_name(file.path, is_folder);
    if (is_cache && !is_asked_for(file.path)) return;
    const bool is_owed = exclusion == Exclusion::secret ||
                         (exclusion == Exclusion::excluded && filter_.is_in_repository(file.path));
    SideFolder place{file.path, is_owed};
    if (!is_folder) return add_side_entry(std::move(file), place);
    if (is_owed || wanted_) side_folders_.emplace(std::move(file.path), std::move(place));
  }

  void add_side_entry(FileInfo file, const SideFolder& place) {
    if (!place.is_owed && !(wanted_ && any_glob_covers(*wanted_, file.path))) return;
    survey_.side_entries.push_back({std::move(file), place.excluded_root, place.is_owed});
  }

  bool is_asked_for(const std::string& cache) const { return wanted_ && spells_out(*wanted_, cache); }

  bool may_hold_wanted(const std::string& folder) const {
    return wanted_ && std::ranges::any_of(*wanted_, [&](const std::string& glob) {
             return glob_may_reach_into(glob, folder) || glob_covers(glob, folder);
           });
  }

  /// One level of them. However much they hold, that is no reason to fail a look.
  void explore_side_folders() {
    const auto places = std::exchange(side_folders_, {});
    const auto folders = std::views::keys(places);
    Listing listing;
    workspace_.list({folders.begin(), folders.end()}, [&](FileInfo file) {
      if (file.kind == FileKind::other || !side_allowance_.admits(file)) return;
      auto& files = listing[std::string(parent_of(file.path))];
      files.push_back(std::move(file));
    });
    for (auto& [folder, files] : listing) {
      if (places.contains(folder)) sort_out_side_folder(folder, places.at(folder), files);
    }
  }

  void sort_out_side_folder(const std::string& folder, const SideFolder& place,
                            std::vector<FileInfo>& files) {
    const auto use = is_asked_for(place.excluded_root) ? FolderUse::ordinary : use_of(files);
    if (use == FolderUse::cache ||
        (use == FolderUse::build && filter_.ignores_file(join_path(folder, "any")))) {
      if (folder == place.excluded_root) excluded_[folder + "/"] = true;
      return;
    }
    if (place.is_owed) learn_ignore_file(folder, files);
    for (auto& file : files) {
      const bool is_folder = file.kind == FileKind::folder;
      const auto exclusion = filter_.judge_new(file.path, is_folder, !place.is_owed);
      if (exclusion == Exclusion::cache || exclusion == Exclusion::git_folder ||
          (use == FolderUse::shared_with_environment && is_part_of_environment(file.path))) {
        continue;
      }
      const SideFolder inner{place.excluded_root, exclusion != Exclusion::ignored};
      if (!is_folder) {
        add_side_entry(std::move(file), inner);
      } else if (inner.is_owed || may_hold_wanted(file.path)) {
        side_folders_.emplace(std::move(file.path), inner);
      }
    }
  }

  /// Whatever the rules say of an applied file now, the next apply would take its absence for a deletion. And
  /// a written file that git would track is owed, though it is in what looks like a cache.
  void find_followed() {
    // Whether each is owed.
    std::map<std::string_view, bool> missing;
    for (const auto& path : baseline_.applied) missing.emplace(path, false);
    for (const auto& path : baseline_.written) {
      if (!filter_.ignores_file(path) && !has_git_folder(path)) missing.emplace(path, true);
    }
    if (missing.empty()) return;
    for (const auto& file : survey_.touched) missing.erase(file.path);
    for (auto& side : survey_.side_entries) {
      if (const auto found = missing.extract(side.file.path)) side.is_owed |= found.mapped();
    }
    std::erase_if(missing, [this](const auto& entry) {
      const auto* known = survey_.find(entry.first);
      return known != nullptr && !known->is_left_behind();
    });
    std::set<std::string> folders;
    for (const auto& [path, is_owed] : missing) folders.emplace(parent_of(path));
    if (folders.empty()) return;
    workspace_.list({folders.begin(), folders.end()}, [&](const FileInfo& file) {
      if (file.kind == FileKind::folder || file.kind == FileKind::other) return;
      if (const auto found = missing.extract(file.path))
        survey_.side_entries.push_back({file, file.path, found.mapped()});
    });
  }

  /// Caches go last, and else the longest, since work is likelier than litter near the top.
  void name_excluded() {
    std::set<std::tuple<bool, std::size_t, std::string>> ranked;
    for (const auto& [path, is_cache] : excluded_) {
      ranked.emplace(is_cache, path.size(), path);
      if (ranked.size() > ChangeSet::kMostExcludedPaths) ranked.erase(std::prev(ranked.end()));
    }
    for (const auto& [is_cache, size, path] : ranked) {
      survey_.excluded_paths.push_back(abbreviate(path, 200));
      survey_.excluded_caches += is_cache ? 1 : 0;
    }
  }

  const Baseline& baseline_;
  const std::optional<std::vector<std::string>>& wanted_;
  FileTree& workspace_;
  const Settings& settings_;
  Allowance allowance_{2 * settings_.max_project_files};
  Allowance side_allowance_{std::max<std::int64_t>(settings_.max_project_files, 10'000)};
  /// Each rule is tried on each new path, so a sandbox must not be able to add any number.
  std::int64_t ignore_bytes_left_ = kMiB;
  PathFilter filter_{PathRules{}};
  std::vector<std::string> unlisted_;
  std::map<std::string, SideFolder> side_folders_;
  std::unordered_map<std::string, bool> ignored_;
  /// Whether each is a cache. A folder's path ends in a slash.
  std::map<std::string, bool> excluded_;
  Survey survey_;
};

}  // namespace

Survey survey_workspace(const Baseline& baseline, const std::optional<std::vector<std::string>>& wanted,
                        FileTree& workspace, const Settings& settings,
                        const std::vector<std::string>& dated) {
  return Surveyor(baseline, wanted, workspace, settings).run(dated);
}

}  // namespace sandbox::project

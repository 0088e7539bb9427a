#include "project/history/last_commit.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <unistd.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/files/path_filter.hpp"
#include "project/files/path_lists.hpp"
#include "project/git/git_filters.hpp"
#include "project/git/plumbing.hpp"
#include "project/git/repository.hpp"
#include "project/git/spelling.hpp"
#include "project/history/tracked_files.hpp"

namespace sandbox::project {
namespace {

class FinalTreeWriter {
 public:
  FinalTreeWriter(const SavedWork& work, const SavedRepository& saved, const Depot& depot)
      : work_(work),
        saved_(saved),
        depot_(depot),
        git_(saved.git()),
        tracked_(load_tracked_files(work.commits, depot)),
        trusts_modes_(git_.ask({"config", "--bool", "core.filemode"}) != "false") {
    if (!saved.head().empty()) committed_ = list_tree(git_, saved.head());
  }

  FinalTree write() && {
    gather_files();
    take_gits_spellings();
    respell_folders_of_new_files();
    leave_out_ignored();
    find_deletions();
    find_new_contents();
    const auto git = git_.with("GIT_INDEX_FILE", saved_.scratch().path("final-index"));
    git.run({"read-tree", saved_.head().empty() ? "--empty" : saved_.head()});
    git.run({"update-index", "-z", "--index-info"}, std::move(updates_));
    tree_.id = git.line({"write-tree", "--missing-ok"});
    return std::move(tree_);
  }

 private:
  bool is_changed(const std::string& path) const {
    return find_by_path(work_.changes.changes, path) != nullptr ||
           (on_disk_.contains(path) && find_by_path(work_.changes.changes, on_disk_.at(path)) != nullptr);
  }

  bool is_tracked(const std::string& path) const {
    if (on_disk_.contains(path)) return true;
    return tracked_ ? tracked_->paths.contains(path)
                    : committed_.contains(path) || in_first_index_.contains(path);
  }

  std::string mode_of(const std::string& path) const {
    const auto& version = files_.at(path);
    if (version.kind == FileKind::link) return kLinkMode;
    if (trusts_modes_) return version.is_executable() ? "100755" : "100644";
    return committed_.contains(path) && committed_.at(path).mode == "100755" ? "100755" : "100644";
  }

  bool is_in_other_repository(const std::string& path) const {
    for (auto folder = parent_of(path); !folder.empty(); folder = parent_of(folder)) {
      const auto entry = committed_.find(std::string(folder));
      if ((entry != committed_.end() && entry->second.mode == kSubmoduleMode) ||
          std::ranges::count(work_.baseline.rules.repositories, folder) > 0)
        return true;
    }
    return false;
  }

  const char* why_left_out(const Change& change) const {
    if (is_in_other_repository(change.path))
      return "it is in a submodule or another repository; apply it without a branch";
    if (!change.is_stored())
      return "its content was not saved: it is beyond MAX_PROJECT_BYTES, or its sandbox was lost first";
    return change.before && change.before->unlike_host && !committed_.contains(change.path)
               ? "it came with the image"
               : nullptr;
  }

  void gather_files() {
    for (const auto& line : pieces_of(git_.run({"ls-files", "-t", "-z"}), '\0')) {
      const auto& path = *in_first_index_.insert(line.substr(2)).first;
      // The host's git overlooks it, as it does in a sparse checkout.
      if (line.starts_with("S ") && !is_changed(path)) kept_.insert(path);
    }
    if (tracked_) files_ = tracked_->unwatched;
    for (const auto& [path, version, ignored, from_image] : work_.baseline.entries) {
      const bool is_stored_otherwise = !version.git_filter.empty() && version.git_filter != kEncodingFilter;
      if (version.kind == FileKind::folder || is_changed(path) || kept_.contains(path) ||
          is_in_other_repository(path))
        continue;
      if (version.kind == FileKind::other || is_stored_otherwise ||
          (from_image && !committed_.contains(path))) {
        kept_.insert(path);
      } else {
        files_[path] = version;
      }
    }
    for (const auto& change : work_.changes.changes) {
      if (const auto* reason = why_left_out(change)) {
        tree_.left_out.push_back({change.path, reason});
        kept_.insert(change.path);
      } else if (change.after) {
        files_[change.path] = *change.after;
      }
    }
    for (const auto& side : work_.changes.side_files) {
      if (side.is_owed && !committed_.contains(side.path) && !files_.contains(side.path))
        tree_.left_out.push_back(
            {side.path,
             "it is new at a secret or excluded path; apply it without a branch, and name it in 'paths'"});
    }
  }

  /// The host's git takes a file on its disk for the one that it tracks under another spelling.
  void take_gits_spellings() {
    const auto& likeness = work_.baseline.rules.likeness;
    std::map<std::string, std::string> absent;
    for (const auto& path : in_first_index_) {
      if (find_by_path(work_.baseline.entries, path) == nullptr)
        absent[common_spelling(path, likeness)] = path;
    }
    for (const auto& entry : work_.baseline.entries) {
      const auto& path = entry.path;
      const auto found = absent.find(common_spelling(path, likeness));
      if (found == absent.end() || entry.version.kind == FileKind::folder || in_first_index_.contains(path) ||
          committed_.contains(path))
        continue;
      const auto& spelt = found->second;
      // The sandbox's git may have put the file there under that name too.
      if (is_changed(spelt) && is_changed(path)) continue;
      on_disk_[spelt] = path;
      if (kept_.contains(path) && !files_.contains(spelt)) kept_.insert(spelt);
      if (const auto file = files_.extract(path)) files_.emplace(spelt, file.mapped());
    }
  }

  /// Or the branch would have one folder under two names.
  void respell_folders_of_new_files() {
    std::map<std::string, std::string, std::less<>> gits_folders;
    for (const auto& [spelt, path] : on_disk_) {
      for (auto gits = parent_of(spelt), own = parent_of(path); gits != own;
           gits = parent_of(gits), own = parent_of(own))
        gits_folders.emplace(own, gits);
    }
    for (const auto& change : work_.changes.changes) {
      const auto& path = change.path;
      auto folder = parent_of(path);
      while (!folder.empty() && !gits_folders.contains(folder)) folder = parent_of(folder);
      if (folder.empty() || change.before || committed_.contains(path) || !files_.contains(path)) continue;
      const auto spelt = gits_folders.find(folder)->second + path.substr(folder.size());
      if (!files_.emplace(spelt, files_.at(path)).second) continue;
      files_.erase(path);
      on_disk_[spelt] = path;
    }
  }

  /// By the sandbox's own rules, which its edits may have changed.
  void leave_out_ignored() {
    Strings untracked;
    for (const auto& [path, version] : files_) {
      if (!is_tracked(path)) untracked.push_back(path);
      if (version.kind == FileKind::file &&
          (base_name(path) == ".gitattributes" || base_name(path) == ".gitignore"))
        saved_.scratch().write("tree/" + path, depot_.contents.get(version.digest));
    }
    const auto ignored = git_.ask(
        {"-c", case_setting(work_.baseline.rules.likeness), "check-ignore", "--no-index", "-z", "--stdin"},
        listing(untracked, "./", '\0'));
    for (const auto& path : pieces_of(ignored.value_or(""), '\0')) files_.erase(path.substr(2));
  }

  void find_deletions() {
    for (const auto& [path, entry] : committed_) {
      if (!entry.is_blob() || files_.contains(path) || kept_.contains(path)) continue;
      // Without the sandbox's index, nothing is known of a file that counts as no change.
      if (!tracked_ && !is_changed(path) && why_no_change(work_.baseline, path)) continue;
      update(path, {kAbsentMode, entry.id});
    }
  }

  /// Those whose bytes are not as committed.
  Strings find_candidates() {
    Strings candidates;
    for (const auto& [path, version] : files_) {
      const auto known = committed_.find(path);
      const auto pour = [&](const ByteSink& sink) { depot_.contents.read(version.digest, sink); };
      if (known != committed_.end() && is_exact_blob(known->second.id, version.size, pour)) {
        update(path, {mode_of(path), known->second.id});
      } else {
        candidates.push_back(path);
      }
    }
    return candidates;
  }

  void add_through_work_tree(const Strings& paths, const Git& git) const {
    Strings written;
    const auto add_written = [&] {
      git.run({"-c", case_setting(work_.baseline.rules.likeness), "update-index", "--add", "--replace", "-z",
               "--stdin"},
              listing(std::exchange(written, {}), "", '\0'));
    };
    for (const auto& path : paths) {
      // The disk may take this name for an earlier one.
      if (!written.empty() && ::access(saved_.scratch().path("tree/" + path).c_str(), F_OK) == 0)
        add_written();
      saved_.scratch().write("tree/" + written.emplace_back(path),
                             depot_.contents.get(files_.at(path).digest));
    }
    add_written();
  }

  /// Through a work tree and an index, so that git converts line endings as `git add` would in the sandbox.
  void find_new_contents() {
    Strings regular;
    for (const auto& path : find_candidates()) {
      const auto& version = files_.at(path);
      if (version.kind == FileKind::link) {
        update(path, {kLinkMode, git_.line({"hash-object", "-w", "--no-filters", "--stdin"},
                                           depot_.contents.get(version.digest))});
      } else {
        regular.push_back(path);
      }
    }
    if (regular.empty()) return;
    const auto git = git_.with("GIT_INDEX_FILE", saved_.scratch().path("content-index"));
    git.run({"read-tree", saved_.head().empty() ? "--empty" : saved_.head()});
    add_through_work_tree(regular, git);
    const auto added = list_tree(git, git.line({"write-tree", "--missing-ok"}));
    for (const auto& path : regular) {
      if (!added.contains(path)) throw os::HelperError("takes no file at " + printable(path));
      update(path, {mode_of(path), added.at(path).id});
    }
  }

  void update(const std::string& path, const TreeEntry& entry) {
    if (committed_.contains(path) && committed_.at(path) == entry) return;
    updates_ += index_line(entry, path);
    if (!is_changed(path) && !why_no_change(work_.baseline, path)) tree_.hosts_own.push_back(path);
  }

  const SavedWork& work_;
  const SavedRepository& saved_;
  const Depot& depot_;
  const Git& git_;
  std::optional<TrackedFiles> tracked_;
  bool trusts_modes_;
  std::set<std::string> in_first_index_;
  std::map<std::string, TreeEntry> committed_;
  /// The workspace's.
  std::map<std::string, FileVersion> files_;
  /// These stay as they are committed.
  std::set<std::string> kept_;
  /// By git's spelling of a path, the workspace's, where they differ.
  std::map<std::string, std::string> on_disk_;
  std::string updates_;
  FinalTree tree_;
};

}  // namespace

FinalTree write_final_tree(const SavedWork& work, const SavedRepository& saved, const Depot& depot) {
  return FinalTreeWriter(work, saved, depot).write();
}

std::string commit_final_tree(const SavedWork& work, const std::string& tree, const std::string& parent,
                              const Git& git) {
  const auto& experiment = work.experiment;
  const auto created =
      std::chrono::floor<std::chrono::seconds>(experiment.created_at.time_since_epoch()).count();
  const auto date =
      fmt::format("@{} +0000", std::max<std::int64_t>(work.changes.last_edit_ns / 1'000'000'000, created));
  Strings lines;
  const auto written = experiment.objective.value_or("");
  for (const auto line : split(trim(written), '\n')) lines.push_back(printable(trim(line)));
  const auto objective = join(lines, "\n");
  Strings command{"commit-tree", tree};
  if (!parent.empty()) append(command, {"-p", parent});
  return git.with("GIT_AUTHOR_DATE", date)
      .with("GIT_COMMITTER_DATE", date)
      .line(command, (objective.empty() ? "Uncommitted changes of " + experiment.id : objective) + "\n");
}

}  // namespace sandbox::project

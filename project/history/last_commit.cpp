#include "project/history/last_commit.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/files/path_filter.hpp"
#include "project/files/path_lists.hpp"
#include "project/git/git_filters.hpp"
#include "project/git/plumbing.hpp"

namespace sandbox::project {
namespace {

std::string git_mode_of(const FileVersion& version) {
  return version.kind == FileKind::link ? kLinkMode : version.is_executable() ? "100755" : "100644";
}

class FinalTreeWriter {
 public:
  FinalTreeWriter(const SavedWork& work, const SavedRepository& saved, const Depot& depot)
      : work_(work), saved_(saved), depot_(depot), git_(saved.git()) {
    if (!saved.head().empty()) committed_ = list_tree(git_, saved.head());
  }

  FinalTree write() && {
    gather_files();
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
    return find_by_path(work_.changes.changes, path) != nullptr;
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
    for (const auto& [path, version, ignored, from_image] : work_.baseline.entries) {
      const bool is_stored_otherwise = !version.git_filter.empty() && version.git_filter != kEncodingFilter;
      if (version.kind == FileKind::folder || is_changed(path) || is_in_other_repository(path)) continue;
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
      if (side.is_owed && !committed_.contains(side.path))
        tree_.left_out.push_back(
            {side.path,
             "it is new at a secret or excluded path; apply it without a branch, and name it in 'paths'"});
    }
  }

  void find_deletions() {
    for (const auto& line : pieces_of(git_.run({"ls-files", "-t", "-z"}), '\0')) {
      if (line.starts_with("S ") && !is_changed(line.substr(2))) kept_.insert(line.substr(2));
    }
    for (const auto& [path, entry] : committed_) {
      if (!entry.is_blob() || files_.contains(path) || kept_.contains(path)) continue;
      // Git can be told to add a file that counts as no change.
      if (!is_changed(path) && why_no_change(work_.baseline, path)) continue;
      update(path, {kAbsentMode, entry.id});
    }
  }

  Strings hash(const Strings& paths, const Strings& options) const {
    Strings command{"hash-object", "--stdin-paths"};
    append(command, options);
    std::string input;
    for (const auto& path : paths) input.append(quote_for_git(path)).push_back('\n');
    return paths.empty() ? Strings() : git_.lines(command, std::move(input));
  }

  /// Those whose bytes are not as committed.
  Strings find_candidates() {
    Strings stored;
    for (const auto& [path, version] : files_) stored.push_back(depot_.path_of(version.digest));
    const auto ids = hash(stored, {"--no-filters"});
    Strings candidates;
    auto id = ids.begin();
    for (const auto& [path, version] : files_) {
      const auto known = committed_.find(path);
      if (known == committed_.end() || known->second.id != *id) {
        candidates.push_back(path);
      } else if (is_changed(path)) {
        update(path, {git_mode_of(version), *id});
      }
      ++id;
    }
    return candidates;
  }

  /// In a work tree with the sandbox's attributes, so that git converts line endings as it would there.
  void find_new_contents() {
    auto candidates = find_candidates();
    for (const auto& [path, version] : files_) {
      const bool has_rules = version.kind == FileKind::file &&
                             (base_name(path) == ".gitattributes" || base_name(path) == ".gitignore");
      if (has_rules || std::ranges::binary_search(candidates, path))
        saved_.scratch().write("tree/" + path, depot_.contents.get(version.digest));
    }
    // The sandbox has stopped tracking such a file.
    const auto ignored =
        pieces_of(git_.ask({"check-ignore", "--no-index", "-z", "--stdin"}, listing(candidates, "./", '\0'))
                      .value_or(""),
                  '\0');
    std::erase_if(candidates, [&](const std::string& path) {
      return !committed_.contains(path) && !is_changed(path) && std::ranges::count(ignored, "./" + path) > 0;
    });
    for (const bool wants_links : {false, true}) {
      auto paths = candidates;
      std::erase_if(paths, [&](const std::string& path) {
        return (files_.at(path).kind == FileKind::link) != wants_links;
      });
      const auto ids = hash(paths, wants_links ? Strings{"-w", "--no-filters"} : Strings{"-w"});
      for (std::size_t at = 0; at < paths.size(); ++at)
        update(paths[at], {git_mode_of(files_.at(paths[at])), ids.at(at)});
    }
  }

  void update(const std::string& path, const TreeEntry& entry) {
    if (committed_.contains(path) && committed_.at(path) == entry) return;
    updates_ += index_line(entry, path);
    if (!is_changed(path)) tree_.hosts_own.push_back(path);
  }

  const SavedWork& work_;
  const SavedRepository& saved_;
  const Depot& depot_;
  const Git& git_;
  std::map<std::string, TreeEntry> committed_;
  /// The workspace's.
  std::map<std::string, FileVersion> files_;
  /// These stay as they are committed.
  std::set<std::string> kept_;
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
  const auto objective = printable(trim(experiment.objective.value_or("")));
  Strings command{"commit-tree", tree};
  if (!parent.empty()) append(command, {"-p", parent});
  return git.with("GIT_AUTHOR_DATE", date)
      .with("GIT_COMMITTER_DATE", date)
      .line(command, (objective.empty() ? "Uncommitted changes of " + experiment.id : objective) + "\n");
}

}  // namespace sandbox::project

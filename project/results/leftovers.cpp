#include "project/results/leftovers.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_set>

#include <fmt/format.h>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/results/builds.hpp"
#include "project/results/tree_search.hpp"
#include "project/results/unread_changes.hpp"

namespace sandbox::project {
namespace {

/// Python writes bytecode whenever it runs, and tests write reports.
bool is_built_since(const FileInfo& file, std::int64_t time_ns) {
  return file.kind == FileKind::file && file.changed_ns >= time_ns && is_output(file.path) &&
         !file.path.ends_with(".pyc") && !language_of(file.path).empty();
}

void search_project(FileTree& tree, const std::function<bool(const FileInfo&)>& visit) {
  constexpr int kMaxDepth = 16;
  search_tree(tree, "", kMaxDepth, {"node_modules", ".git", "site-packages"}, visit);
}

bool is_built_from_any(const std::string& built, const std::vector<std::string>& sources) {
  return std::ranges::any_of(sources,
                             [&](const std::string& source) { return is_built_from(built, source); });
}

/// What tests load is likelier near the top.
void keep_within_a_request(std::vector<std::string>& paths) {
  std::ranges::sort(paths, {}, &std::string::size);
  keep_first_paths(paths, 64 * kKiB);
}

std::vector<std::string> to_watch(const Leftovers& leftovers) {
  auto paths = leftovers.edited;
  append(paths, leftovers.orphans);
  append(paths, leftovers.old_build);
  append(paths, leftovers.outdated);
  return paths;
}

/// Files whose names differ only in their endings.
struct Namesakes {
  std::vector<std::string> deleted;
  std::vector<std::string> present;
};

struct BuiltFiles {
  std::vector<std::string> paths;
  std::int64_t built_ns = 0;
};

class LeftoverSearch {
 public:
  LeftoverSearch(const Baseline& baseline, const ChangeSet& changes, const std::vector<EditedFile>& edits) {
    for (const auto& entry : baseline.entries) projects_own_.insert(entry.path);
    for (const auto& change : changes.changes) projects_own_.insert(change.path);
    for (const auto& file : edits) {
      if (!is_source(file.path)) continue;
      file.use == EditedFile::Use::deleted ? note_deletion(file) : note_edit(file);
    }
  }

  Leftovers run(FileTree& tree) && {
    search_project(tree, [this](const FileInfo& file) {
      if (file.kind == FileKind::file) visit(file);
      return true;
    });
    for (const auto& [stem, namesakes] : by_stem_) {
      std::ranges::copy_if(namesakes.present, std::back_inserter(found_.orphans),
                           [&](const std::string& path) { return is_orphan(path, namesakes); });
    }
    for (const auto& source : edits_) note_if_newer_than_its_build(source);
    if (deleted_ns_ == 0) found_.objects.clear();
    if (deleted_ns_ == 0 && edited_ns_ == 0) found_.old_build.clear();
    if (deleted_ns_ != 0 || found_.old_build.empty()) found_.edited.clear();
    keep_within_a_request(found_.orphans);
    keep_within_a_request(found_.old_build);
    keep_within_a_request(found_.outdated);
    return std::move(found_);
  }

 private:
  void note_deletion(const EditedFile& file) {
    by_stem_[std::string(stem_of(file.path))].deleted.push_back(file.path);
    // Scratch files come and go, so they count only by their names.
    if (projects_own_.contains(file.path)) deleted_ns_ = std::max(deleted_ns_, file.changed_ns);
  }

  void note_edit(const EditedFile& file) {
    edits_.push_back(file);
    found_.edited.push_back(file.path);
    edited_ns_ = std::max(edited_ns_, file.changed_ns);
    bytecode_of_edits_.insert(join_path(parent_of(file.path), "__pycache__/").append(stem_of(file.path)));
  }

  void visit(const FileInfo& file) {
    const auto& path = file.path;
    const auto namesakes = by_stem_.find(stem_of(path));
    if (namesakes != by_stem_.end()) namesakes->second.present.push_back(path);
    if (path.ends_with(".pyc")) {
      // Python opens a source only until it has the bytecode.
      if (file.changed_ns >= edited_ns_ &&
          bytecode_of_edits_.contains(join_path(parent_of(path), stem_of(path))))
        edited_ns_ = 0;
      if (projects_own_.contains(parent_of(parent_of(path)))) return;
    }
    if (!is_output(path) || projects_own_.contains(path)) return;
    if (is_built_since(file, edited_ns_)) edited_ns_ = 0;
    if (is_built_since(file, deleted_ns_)) deleted_ns_ = 0;
    auto& build = builds_[build_of(path)];
    if (is_built_since(file, build.built_ns)) build.built_ns = file.changed_ns;
    if (!path.ends_with(".o")) {
      found_.old_build.push_back(path);
      build.paths.push_back(path);
    } else if (namesakes != by_stem_.end() && is_built_from_any(path, namesakes->second.deleted)) {
      found_.objects.push_back(path);
    }
  }

  /// Its build is the nearest one of its language.
  void note_if_newer_than_its_build(const EditedFile& source) {
    const auto language = language_of(source.path);
    for (std::string_view folder = source.path; !language.empty() && !folder.empty();) {
      folder = parent_of(folder);
      const auto build = builds_.find({folder.empty() ? "" : std::string(folder) + "/", language});
      if (build == builds_.end()) continue;
      if (build->second.built_ns < source.changed_ns)
        append(found_.outdated, std::exchange(build->second.paths, {}));
      return;
    }
  }

  /// After a move, the new source or what is built from it can look like one. An object that a later build
  /// has left alone is in nothing that runs.
  bool is_orphan(const std::string& path, const Namesakes& namesakes) const {
    return !path.ends_with(".o") && !projects_own_.contains(path) &&
           is_built_from_any(path, namesakes.deleted) && !is_built_from_any(path, namesakes.present);
  }

  /// These are no build, whatever their folders are called.
  std::unordered_set<std::string_view> projects_own_;
  std::map<std::string, Namesakes, std::less<>> by_stem_;
  std::vector<EditedFile> edits_;
  std::map<Build, BuiltFiles> builds_;
  /// Without their endings.
  std::set<std::string> bytecode_of_edits_;
  /// Each is 0 once something is found that was built after it.
  std::int64_t deleted_ns_ = 0;
  std::int64_t edited_ns_ = 0;
  Leftovers found_;
};

}  // namespace

Leftovers watch_leftovers(const std::string& job_id, const Baseline& baseline, const ChangeSet& changes,
                          const std::vector<EditedFile>& edits, Guest& guest) {
  if (std::ranges::none_of(edits, is_source, &EditedFile::path)) return {};
  auto leftovers = LeftoverSearch(baseline, changes, edits).run(guest);
  if (const auto paths = to_watch(leftovers); !paths.empty()) guest.set_tripwires(job_id, paths);
  return leftovers;
}

std::vector<std::string> find_used(const std::string& job_id, const Leftovers& leftovers,
                                   std::int64_t run_started_ns, Guest& guest) {
  auto used = leftovers.objects;
  if (const auto watched = to_watch(leftovers); !watched.empty()) {
    // A guest that cannot tell may have opened any build.
    const auto builds = watched | std::views::drop(leftovers.edited.size());
    append(used, guest.take_tripwires(job_id).value_or(std::vector(builds.begin(), builds.end())));
  }
  if (used.empty()) return used;
  std::set<Build> rebuilt;
  search_project(guest, [&](const FileInfo& file) {
    if (is_built_since(file, run_started_ns)) rebuilt.insert(build_of(file.path));
    return true;
  });
  const bool is_excused =
      !rebuilt.empty() || std::ranges::find_first_of(used, leftovers.edited) != used.end();
  std::erase_if(used, [&](const std::string& path) {
    const auto is_among = [&](const auto& paths) { return std::ranges::count(paths, path) > 0; };
    if (is_among(leftovers.edited)) return true;
    if (is_among(leftovers.outdated) && !rebuilt.contains(build_of(path))) return false;
    return is_excused && !is_among(leftovers.orphans);
  });
  std::ranges::sort(used);
  used.erase(std::ranges::unique(used).begin(), used.end());
  return used;
}

void note_leftovers(TestSummary& summary, std::vector<std::string> used) {
  if (summary.outcome != TestOutcome::passed || used.empty()) return;
  for (auto& path : used) path = abbreviate(path, 200);
  summary.outcome = TestOutcome::unknown;
  summary.reason = fmt::format(
      "The tests used {}, built before the last change to the sources. Remove the old build, and build "
      "again.",
      some_of(used));
}

}  // namespace sandbox::project

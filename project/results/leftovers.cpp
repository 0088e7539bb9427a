#include "project/results/leftovers.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/results/tree_search.hpp"
#include "project/results/unread_changes.hpp"

namespace sandbox::project {
namespace {

bool is_output(const std::string& path) {
  static const RE2 output(R"((?:^|/)(?:dist|build|out|obj|target)/|\.(?:o|node|so|class)$)", RE2::Latin1);
  return RE2::PartialMatch(path, output);
}

bool is_built_from_any(const std::string& built, const std::vector<std::string>& sources) {
  return std::ranges::any_of(sources,
                             [&](const std::string& source) { return is_built_from(built, source); });
}

/// What tests load is likelier near the top.
void keep_within_a_request(std::vector<std::string>& paths) {
  std::ranges::sort(paths, {}, &std::string::size);
  std::int64_t room = 64 * kKiB;
  const auto first_over = std::ranges::find_if(
      paths, [&](const std::string& path) { return (room -= std::ssize(path) + 4) < 0; });
  paths.erase(first_over, paths.end());
}

/// Empty if no built file needs watching.
std::vector<std::string> to_watch(const Leftovers& leftovers) {
  auto paths = leftovers.of_edited.empty() ? std::vector<std::string>() : leftovers.edited;
  append(paths, leftovers.of_deleted);
  append(paths, leftovers.of_edited);
  return paths;
}

/// Files whose names differ only in their endings.
struct Namesakes {
  std::vector<std::string> deleted;
  std::vector<std::string> present;
};

class LeftoverSearch {
 public:
  LeftoverSearch(const ChangeSet& changes, const std::vector<EditedFile>& edits) : changes_(changes) {
    for (const auto& change : changes.changes) {
      if (change.after || !is_source(change.path)) continue;
      by_stem_[std::string(stem_of(change.path))].deleted.push_back(change.path);
      emptied_folders_.emplace(parent_of(change.path));
    }
    for (const auto& file : edits) {
      if (!is_source(file.path)) continue;
      // Scratch files come and go, so a deleted one counts only by its name.
      if (file.use == EditedFile::Use::deleted)
        by_stem_[std::string(stem_of(file.path))].deleted.push_back(file.path);
      if (file.use == EditedFile::Use::deleted || is_output(file.path)) continue;
      found_.edited.push_back(file.path);
      edited_ns_ = std::max(edited_ns_, file.changed_ns);
      bytecode_of_edits_.insert(join_path(parent_of(file.path), "__pycache__/").append(stem_of(file.path)));
    }
  }

  Leftovers run(FileTree& tree) && {
    constexpr int kMaxDepth = 16;
    if (by_stem_.empty() && edited_ns_ == 0) return {};
    search_tree(tree, "", kMaxDepth, {"node_modules", ".git", "site-packages"}, [this](const FileInfo& file) {
      visit(file);
      return !by_stem_.empty() || built_ns_ < edited_ns_;
    });
    for (const auto& [stem, namesakes] : by_stem_) {
      std::ranges::copy_if(namesakes.present, std::back_inserter(found_.of_deleted),
                           [&](const std::string& path) { return is_orphan(path, namesakes); });
    }
    // The top, or a folder that has gone, has no time of its own.
    if (!emptied_folders_.empty()) deleted_ns_ = changes_.last_edit_ns;
    if (built_ns_ < std::min(deleted_ns_, changes_.last_edit_ns)) {
      append(found_.of_deleted, outputs_);
      found_.objects = std::move(objects_);
    } else if (built_ns_ < edited_ns_) {
      found_.of_edited = std::move(outputs_);
    }
    keep_within_a_request(found_.of_deleted);
    keep_within_a_request(found_.of_edited);
    return std::move(found_);
  }

 private:
  void visit(const FileInfo& file) {
    if (emptied_folders_.erase(file.path) > 0) deleted_ns_ = std::max(deleted_ns_, file.changed_ns);
    if (file.kind != FileKind::file) return;
    const auto namesakes = by_stem_.find(stem_of(file.path));
    if (namesakes != by_stem_.end()) namesakes->second.present.push_back(file.path);
    const bool is_bytecode = file.path.ends_with(".pyc");
    // Python opens a source only until it has the bytecode.
    if (is_bytecode && file.changed_ns >= edited_ns_ &&
        bytecode_of_edits_.contains(join_path(parent_of(file.path), stem_of(file.path))))
      edited_ns_ = 0;
    if (!is_output(file.path)) return;
    if (!is_bytecode) built_ns_ = std::max(built_ns_, file.changed_ns);
    if (!file.path.ends_with(".o")) {
      outputs_.push_back(file.path);
    } else if (namesakes != by_stem_.end() && is_built_from_any(file.path, namesakes->second.deleted)) {
      objects_.push_back(file.path);
    }
  }

  /// After a move, the new source or what is built from it can look like one. An object that a later build
  /// has left alone is in nothing that runs.
  bool is_orphan(const std::string& path, const Namesakes& namesakes) const {
    return !path.ends_with(".o") && is_built_from_any(path, namesakes.deleted) &&
           !is_built_from_any(path, namesakes.present) &&
           !std::ranges::binary_search(changes_.changes, path, {}, &Change::path);
  }

  const ChangeSet& changes_;
  std::map<std::string, Namesakes, std::less<>> by_stem_;
  std::set<std::string> emptied_folders_;
  /// Without their endings.
  std::set<std::string> bytecode_of_edits_;
  std::vector<std::string> outputs_;
  std::vector<std::string> objects_;
  std::int64_t deleted_ns_ = 0;
  std::int64_t edited_ns_ = 0;
  std::int64_t built_ns_ = 0;
  Leftovers found_;
};

}  // namespace

bool is_built_from(std::string_view built, std::string_view source) {
  static const RE2 source_form(R"((?s)(?:(.*?/)?(src/main/\w+|src|lib|source)/)?(.+)(\.\w+))", RE2::Latin1);
  static const RE2 script(R"(\.(?:[cm]?ts|[jt]sx|coffee|vue|svelte))");
  std::string package;
  std::string root;
  std::string name;
  std::string extension;
  if (built == source ||
      !RE2::FullMatch(std::string(source), source_form, &package, &root, &name, &extension))
    return false;
  // Most fail here, before a pattern is compiled.
  if (built.find(name) == std::string_view::npos) return false;
  const auto quote = [](std::string_view text) { return RE2::QuoteMeta(std::string(text)); };
  const auto compiled = RE2::FullMatch(extension, script)
                            ? R"(\.[cm]?js)"
                            : fmt::format(R"((?:{})?\.(?:o|class|node|(?:[\w-]+\.)?so))", quote(extension));
  const auto beside = quote(source.substr(0, source.size() - extension.size())) + compiled;
  // `lib` may as well hold sources, so it must mirror theirs.
  const auto* lib = root == "lib" || root.empty() ? "" : R"(|lib(?:/(?:esm?|cjs|commonjs|module))?)";
  const auto in_output = fmt::format("(?:{})?(?:(?:dist|build|out|obj|target)(?:/.*)?{})/{}(?:{}|{})",
                                     quote(package), lib, quote(name), compiled, quote(extension));
  return RE2::FullMatch(std::string(built), RE2(beside + "|" + in_output, RE2::Latin1));
}

Leftovers watch_leftovers(const ChangeSet& changes, const std::vector<EditedFile>& edits, Guest& guest) {
  auto leftovers = LeftoverSearch(changes, edits).run(guest);
  if (const auto paths = to_watch(leftovers); !paths.empty()) guest.set_tripwires(paths);
  return leftovers;
}

std::vector<std::string> find_used(const Leftovers& leftovers, Guest& guest) {
  if (to_watch(leftovers).empty()) return leftovers.objects;
  auto used = guest.set_tripwires({}).value_or(leftovers.of_deleted);
  if (std::ranges::find_first_of(used, leftovers.edited) != used.end()) {
    std::erase_if(
        used, [&](const std::string& path) { return std::ranges::count(leftovers.of_deleted, path) == 0; });
  }
  append(used, leftovers.objects);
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

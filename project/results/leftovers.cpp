#include "project/results/leftovers.hpp"

#include <algorithm>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/files/path_lists.hpp"
#include "project/results/test_report/json_fields.hpp"
#include "project/results/test_results.hpp"
#include "project/results/tree_search.hpp"
#include "project/results/unread_changes.hpp"

namespace sandbox::project {
namespace {

constexpr std::int64_t kSecondNs = 1'000'000'000;

bool is_deleted(const CodeEdit& edit) { return edit.file.use == EditedFile::Use::deleted; }

/// All but installed packages.
std::vector<FileInfo> list_project(FileTree& tree) {
  constexpr int kMaxDepth = 16;
  std::vector<FileInfo> files;
  std::vector<std::string> environments;
  search_tree(tree, "", kMaxDepth, {"node_modules", ".git", "site-packages"}, [&](const FileInfo& file) {
    const auto name = base_name(file.path);
    if (name == "pyvenv.cfg" || name == "conda-meta")
      environments.push_back(join_path(parent_of(file.path), "bin"));
    if (file.kind == FileKind::file && std::ranges::count(environments, parent_of(file.path)) == 0)
      files.push_back(file);
    return true;
  });
  return files;
}

/// The build that a file belongs to by its place. A folder of the project's own holds sources whatever it is
/// called, except for `dist`, which some projects commit.
std::optional<Build> build_by_place(const BuiltFile& built, const std::string& language,
                                    const Leftovers& known) {
  const auto& path = built.file.path;
  const auto sources = source_folder_of(path);
  auto folder = output_folder_of(path);
  if (folder.empty() && language == "script" && !built.is_tracked && base_name(sources) == "lib")
    folder = sources;
  if (folder.empty()) {
    const bool is_compiled = built.is_loose || (is_library(path) && !path.ends_with(".jar"));
    return is_compiled && !known.in_baseline.contains(path) ? std::optional(Build{"", language})
                                                            : std::nullopt;
  }
  const bool holds_sources = known.in_baseline.contains(folder) || language == "py" || language == "rb" ||
                             (base_name(sources) == "src" && is_within(folder, sources));
  if (built.is_tracked && holds_sources && base_name(folder) != "dist") return std::nullopt;
  return Build{std::string(parent_of(folder)), language};
}

bool is_named_after(const BuiltFile& built, const std::string& source) {
  const auto& path = built.file.path;
  if (language_of(path) != "script") return (built.build || !built.is_tracked) && is_built_from(path, source);
  return is_built_from(path, source, built.is_tracked ? Folders::usual : Folders::any);
}

std::vector<BuiltFile> pick_built(const std::vector<FileInfo>& files, const Leftovers& known) {
  std::map<std::string_view, std::vector<std::string>> edits_by_stem;
  for (const auto& edit : known.edits) edits_by_stem[stem_of(edit.file.path)].push_back(edit.file.path);
  std::vector<BuiltFile> picked;
  for (const auto& file : files) {
    const auto& path = file.path;
    const auto language = runnable_language_of(file);
    const bool is_own_bytecode =
        path.ends_with(".pyc") && known.in_baseline.contains(parent_of(parent_of(path)));
    if (language.empty() || is_own_bytecode) continue;
    BuiltFile built{.file = file,
                    .is_loose = language == "native" && !is_library(path) && output_folder_of(path).empty(),
                    .is_tracked = known.in_baseline.contains(path) || known.changed.contains(path)};
    built.build = build_by_place(built, language, known);
    for (const auto& source : edits_by_stem[stem_of(path)]) {
      if (is_named_after(built, source)) built.named_after.insert(source);
    }
    if (built.build || built.is_loose || !built.named_after.empty()) picked.push_back(std::move(built));
  }
  return picked;
}

void complete_edits(const std::vector<FileInfo>& files, Leftovers& known) {
  std::multimap<std::string_view, const FileInfo*> by_stem;
  for (const auto& file : files) by_stem.emplace(stem_of(file.path), &file);
  for (auto& edit : known.edits) {
    const auto& path = edit.file.path;
    edit.has_unique_name = true;
    for (auto [next, end] = by_stem.equal_range(stem_of(path)); next != end; ++next) {
      const auto& other = *next->second;
      if (other.path == path) edit.modified_ns = other.modified_ns;
      if (other.path != path && base_name(other.path) == base_name(path)) edit.has_unique_name = false;
      if (parent_of(other.path) == join_path(parent_of(path), "__pycache__") &&
          other.changed_ns >= edit.file.changed_ns)
        edit.has_bytecode = true;
      if (is_deleted(edit) && edit.goes_into_build && other.path.ends_with(".o") &&
          is_built_from(other.path, path))
        known.objects[other.path] = edit.file.changed_ns;
    }
  }
}

/// After a move or a change of language, a file is named after both the deleted source and the new one.
void forget_replaced_sources(BuiltFile& built, const Leftovers& known) {
  std::set<std::string> deleted;
  for (const auto& edit : known.edits) {
    if (is_deleted(edit) && built.named_after.contains(edit.file.path)) deleted.insert(edit.file.path);
  }
  const bool is_new_source = built.is_tracked && !built.build && !known.in_baseline.contains(built.file.path);
  if (deleted.size() == built.named_after.size() && !is_new_source) return;
  for (const auto& path : deleted) built.named_after.erase(path);
}

std::vector<std::string> edited_packages(const std::vector<FileInfo>& files, const Leftovers& known,
                                         FileTree& tree) {
  std::vector<std::string> names;
  for (const auto& file : files) {
    const std::string folder(parent_of(file.path));
    const auto is_in_it = [&](const CodeEdit& edit) {
      return edit.goes_into_build && edit.is_script() &&
             (folder.empty() || is_within(edit.file.path, folder));
    };
    if (base_name(file.path) != "package.json" || std::ranges::none_of(known.edits, is_in_it)) continue;
    const auto manifest = nlohmann::json::parse(read_package_json(folder, tree), nullptr, false);
    // npm allows no longer name, and a variable can hold no NUL.
    names.push_back(printable(test_report::text_field(manifest, "name").substr(0, 214)));
  }
  return names;
}

bool is_from_image(const FileInfo& file) { return file.modified_ns % kSecondNs == 0; }

/// Each test run notes the edits that it finds, so only a command since the last one can have built an edit
/// that was taken back.
CodeEdit as_rewrite(const FileInfo& file, const EditHistory& history) {
  CodeEdit rewrite{.file = {file.path, EditedFile::Use::unread, file.changed_ns},
                   .modified_ns = file.modified_ns,
                   .goes_into_build = true,
                   .has_unique_name = true,
                   .unseen_since_ns = history.first_command_ns};
  for (const auto ended_ns : history.earlier_runs_ended_ns) {
    if (ended_ns <= (is_from_image(file) ? file.modified_ns : file.changed_ns))
      rewrite.unseen_since_ns = std::max(rewrite.unseen_since_ns, ended_ns);
  }
  return rewrite;
}

/// Each with whether the baseline has a stamp for it. Without one, a file may only look as if it was written.
std::map<std::string, bool> rewritten_sources(const Baseline& baseline, const EditHistory& history) {
  const std::set<std::string_view> rewritten(history.rewritten.begin(), history.rewritten.end());
  std::map<std::string, bool> sources;
  for (const auto& entry : baseline.entries) {
    if (rewritten.contains(entry.path) && !entry.from_image && is_source(entry.path))
      sources[entry.path] = entry.version.stamp != 0;
  }
  for (const auto& edit : history.edits) sources.erase(edit.path);
  return sources;
}

std::vector<CodeEdit> find_rewrites(const std::vector<FileInfo>& files,
                                    const std::map<std::string, bool>& sources, const EditHistory& history) {
  // More come from a tool that goes over the whole project, and would take long to judge.
  constexpr std::size_t kMost = 200;
  std::vector<CodeEdit> rewrites;
  for (const auto& file : files) {
    const auto source = sources.find(file.path);
    // In a fork, what was written before the copy has no stamp.
    const bool may_be_from_before = is_from_image(file) || file.changed_ns >= history.first_command_ns;
    if (source != sources.end() && (source->second || may_be_from_before) && rewrites.size() < kMost)
      rewrites.push_back(as_rewrite(file, history));
  }
  return rewrites;
}

/// What tests load is likelier named after an edit, or near the top.
std::vector<std::string> paths_to_watch(const Leftovers& leftovers,
                                        const std::vector<BuiltFile>& new_builds) {
  std::vector<std::string> paths;
  for (const auto& edit : leftovers.edits) {
    if (!is_deleted(edit) && edit.goes_into_build) paths.push_back(edit.file.path);
  }
  keep_first_paths(paths, 32 * kKiB);
  std::set<std::tuple<bool, std::size_t, std::string>> ranked;
  for (const auto& built : leftovers.old)
    ranked.emplace(built.named_after.empty(), built.file.path.size(), built.file.path);
  for (const auto& [is_unnamed, size, path] : ranked) paths.push_back(path);
  for (const auto& built : new_builds) {
    const auto may_hold = [&](const CodeEdit& edit) { return built.may_hold(edit); };
    if (built.build && needs_compiler(built.build->language) &&
        std::ranges::any_of(leftovers.edits, may_hold))
      paths.push_back(built.file.path);
  }
  keep_first_paths(paths, 192 * kKiB);
  return paths;
}

/// Leaves only the old ones in `found.old`.
void watch_built(const std::string& job_id, Leftovers& found, Guest& guest) {
  std::vector<BuiltFile> new_builds;
  std::map<std::string, std::int64_t> modified_ns;
  for (auto& built : std::exchange(found.old, {})) {
    modified_ns[built.file.path] = built.file.modified_ns;
    const auto is_newer = [&](const CodeEdit& edit) { return built.is_older_than(edit); };
    const bool is_old =
        std::ranges::any_of(found.edits, is_newer) || std::ranges::any_of(found.rewrites, is_newer);
    (is_old ? found.old : new_builds).push_back(std::move(built));
  }
  const auto paths = paths_to_watch(found, new_builds);
  for (const auto& path : paths) found.watched.insert(modified_ns.extract(path));
  guest.set_tripwires(job_id, paths);
}

}  // namespace

bool BuiltFile::is_older_than(const CodeEdit& edit) const {
  if (is_deleted(edit) && named_after.contains(edit.file.path)) return true;
  // In a fork, `changed_ns` tells when the image was made, and the image keeps whole seconds of the other
  // time.
  const bool are_from_image =
      file.modified_ns != 0 && is_from_image(file) && edit.modified_ns % kSecondNs == 0;
  // A `chmod` or a restored copy makes nothing new. A copy of the source may have its date, or a rounded one.
  const std::int64_t rounding_ns = file.modified_ns % 1000 == 0 ? 1'000'000 : 0;
  const bool has_old_content =
      !is_from_image(file) && file.modified_ns != edit.modified_ns &&
      file.modified_ns + rounding_ns <= std::min(edit.modified_ns, edit.file.changed_ns);
  // Within one tick either may have come first, unless a sync has dated them apart.
  const bool is_tied = file.changed_ns == edit.file.changed_ns && file.modified_ns <= edit.modified_ns &&
                       file.path != edit.file.path;
  if (!are_from_image) return has_old_content || is_tied || file.changed_ns < edit.file.changed_ns;
  if (is_deleted(edit)) return file.modified_ns + kSecondNs <= edit.file.changed_ns;
  return file.modified_ns < edit.modified_ns ||
         (file.modified_ns == edit.modified_ns && edit.file.use == EditedFile::Use::unread);
}

bool BuiltFile::is_built_since(const CodeEdit& edit) const {
  return build && !is_older_than(edit) && !file.path.ends_with(".pyc");
}

bool BuiltFile::may_have_seen(const CodeEdit& rewrite) const {
  return (is_from_image(file) ? file.modified_ns + kSecondNs : file.changed_ns) >= rewrite.unseen_since_ns;
}

bool BuiltFile::may_hold(const CodeEdit& edit) const {
  return !file.path.ends_with(".class") || stem_of(file.path).starts_with(stem_of(edit.file.path));
}

Leftovers watch_leftovers(const std::string& job_id, const Baseline& baseline, const ChangeSet& changes,
                          const EditHistory& history, Guest& guest) {
  auto rewritten = rewritten_sources(baseline, history);
  if (rewritten.empty() && std::ranges::none_of(history.edits, is_code, &EditedFile::path)) return {};
  Leftovers found;
  for (const auto& entry : baseline.entries) found.in_baseline.insert(entry.path);
  for (const auto& change : changes.changes) found.changed.insert(change.path);
  for (const auto& file : history.edits) {
    const bool is_tracked = found.in_baseline.contains(file.path) || found.changed.contains(file.path);
    if (!is_code(file.path)) continue;
    const auto* change = find_by_path(changes.changes, file.path);
    found.edits.push_back(
        {.file = file,
         .goes_into_build = is_tracked && is_source(file.path),
         .first_digest = change != nullptr && change->before ? change->before->digest : ""});
  }
  const auto files = list_project(guest);
  found.old = pick_built(files, found);
  // A build that is committed shows up among the edits.
  std::set<std::string> outputs;
  for (auto& built : found.old) {
    forget_replaced_sources(built, found);
    if (built.build || !built.named_after.empty()) outputs.insert(built.file.path);
  }
  std::erase_if(found.edits, [&](const CodeEdit& edit) {
    return outputs.contains(edit.file.path) ||
           (is_deleted(edit) && base_name(output_folder_of(edit.file.path)) == "dist");
  });
  complete_edits(files, found);
  for (const auto& path : outputs) rewritten.erase(path);
  found.rewrites = find_rewrites(files, rewritten, history);
  found.packages = edited_packages(files, found, guest);
  watch_built(job_id, found, guest);
  return found;
}

std::optional<std::vector<std::string>> packages_to_watch(const Leftovers& leftovers) {
  const auto is_built_script = [](const BuiltFile& built) {
    return language_of(built.file.path) == "script";
  };
  const auto is_source_script = [](const CodeEdit& edit) { return edit.goes_into_build && edit.is_script(); };
  const bool matters = std::ranges::any_of(leftovers.old, is_built_script) ||
                       std::ranges::any_of(leftovers.edits, is_source_script);
  return matters ? std::optional(leftovers.packages) : std::nullopt;
}

std::vector<BuiltFile> list_built(const Leftovers& leftovers, FileTree& tree) {
  return pick_built(list_project(tree), leftovers);
}

}  // namespace sandbox::project

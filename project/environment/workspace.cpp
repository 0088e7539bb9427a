#include "project/environment/workspace.hpp"

#include <deque>
#include <ranges>

#include "core/base/paths.hpp"
#include "project/files/path_lists.hpp"
#include "project/merge/sync.hpp"

namespace sandbox::environment {
namespace {

std::set<std::string> manifests_and_folders(const EnvironmentPlan& plan) {
  std::set<std::string> paths;
  for (const auto& [path, bytes] : plan.recipe.manifests) project::add_with_folders(path, paths);
  return paths;
}

using EntryPairs = std::vector<std::pair<BaselineEntry*, BaselineEntry*>>;

/// Each of the host's entries, behind the cached one. Nothing unless they differ in contents and modes alone,
/// and the sandbox is known to be as cached. Then no merge is needed, and no rule can judge a path anew.
std::optional<EntryPairs> pair_up(Baseline& cached, Baseline& now) {
  auto rules = cached.rules;
  rules.chosen_at_ns = now.rules.chosen_at_ns;
  if (rules != now.rules) return std::nullopt;
  std::set<std::string_view> of_image;
  for (const auto& entry : cached.entries) {
    if (entry.from_image) project::add_with_folders(entry.path, of_image);
  }
  EntryPairs pairs;
  auto fresh = now.entries.begin();
  for (auto& old : cached.entries) {
    const auto kind = old.version.kind;
    if ((kind == FileKind::file || kind == FileKind::link) && old.version.stamp == 0) return std::nullopt;
    const bool is_on_host = fresh != now.entries.end() && fresh->path == old.path;
    if (is_on_host ? old.from_image || fresh->version.kind != kind : !of_image.contains(old.path))
      return std::nullopt;
    if (is_on_host) pairs.emplace_back(&old, &*fresh++);
  }
  return fresh == now.entries.end() ? std::optional(std::move(pairs)) : std::nullopt;
}

/// Makes the first of each pair like the second, in the sandbox too.
void replace_contents(const EntryPairs& pairs, Guest& guest, const Contents& contents) {
  std::map<std::string_view, FileVersion*> edited;
  std::set<std::string> folders;
  for (const auto& [old, fresh] : pairs) {
    const bool is_edited = old->version.digest != fresh->version.digest ||
                           old->version.permissions != fresh->version.permissions;
    fresh->version.stamp = is_edited ? 0 : old->version.stamp;
    *old = std::move(*fresh);
    if (!is_edited) continue;
    edited.emplace(old->path, &old->version);
    folders.emplace(parent_of(old->path));
  }
  if (edited.empty()) return;
  // Not the host's time, or a build in the sandbox could take the file for built already.
  const auto now_ns = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  guest.unpack(Guest::IfWritten::replace, [&](TreeSink& tree) {
    for (const auto& [path, version] : edited)
      project::send_version(std::string(path), *version, now_ns, contents, tree);
  });
  guest.list({folders.begin(), folders.end()}, [&](const FileInfo& file) {
    const auto found = edited.find(file.path);
    if (found != edited.end() && file.kind != FileKind::folder) found->second->stamp = file.stamp;
  });
}

/// A merge carries over only the bit for execution, and a test may need a key to be private.
void replace_where_modes_differ(Baseline& cached, const Baseline& now, Guest& guest,
                                const Contents& contents) {
  std::deque<BaselineEntry> copies;
  EntryPairs pairs;
  for (auto& old : cached.entries) {
    const auto* fresh = old.from_image ? nullptr : project::find_by_path(now.entries, old.path);
    if (fresh != nullptr && fresh->version.kind == old.version.kind &&
        fresh->version.permissions != old.version.permissions)
      pairs.emplace_back(&old, &copies.emplace_back(*fresh));
  }
  replace_contents(pairs, guest, contents);
}

}  // namespace

void write_manifests(const EnvironmentPlan& plan, Guest& guest) {
  const auto& manifests = plan.recipe.manifests;
  const auto now_ns = std::chrono::nanoseconds(current_time().time_since_epoch()).count();
  guest.unpack(Guest::IfWritten::replace, [&](TreeSink& tree) {
    for (const auto& path : manifests_and_folders(plan)) {
      const auto found = manifests.find(path);
      if (found == manifests.end()) {
        tree.add({path, FileKind::folder, 0755});
        continue;
      }
      tree.add(
          {path, FileKind::file, plan.tree->permissions_of(path), std::ssize(found->second), "", now_ns});
      tree.write(found->second);
    }
  });
}

void remove_stand_ins(const EnvironmentPlan& plan, Guest& guest) {
  const auto paths = manifests_and_folders(plan);
  guest.unpack(Guest::IfWritten::replace, [&](TreeSink& tree) {
    for (const auto& path : std::views::reverse(paths)) {
      if (!plan.tree->has(path)) tree.remove(path);
    }
  });
}

bool has_planned_inputs(const ProjectEnvironment& environment, const Baseline& baseline) {
  auto digests = environment.inputs;
  for (auto& [path, digest] : digests) digest.clear();
  for (const auto& entry : baseline.entries) {
    if (!entry.from_image && digests.contains(entry.path)) digests[entry.path] = entry.version.digest;
  }
  return digests == environment.inputs;
}

Baseline catch_up(const Experiment& experiment, Baseline cached, Baseline now, Guest& guest,
                  Contents& contents, const Settings& settings) {
  if (const auto pairs = pair_up(cached, now)) {
    replace_contents(*pairs, guest, contents);
    now.entries = std::move(cached.entries);
    guest.forget_edits();
    return now;
  }
  replace_where_modes_differ(cached, now, guest, contents);
  // A file that the host only ignores by now goes too, as a new copy would lack it.
  const auto paths = std::views::transform(cached.entries, &BaselineEntry::path);
  auto synced =
      project::repeat_sync({.experiment = experiment, .baseline = cached, .kind = project::MergeKind::reset},
                           std::move(now), {paths.begin(), paths.end()}, guest, contents, settings);
  if (!synced.baseline) {
    throw Error(ErrorCode::snapshot_not_found, "The project no longer fits over its cached environment: " +
                                                   project::describe_conflicts(synced.outcome.conflicts) +
                                                   ".");
  }
  // What was installed or compiled in a folder would keep it there, and Python would import it.
  Strings deleted;
  for (const auto& [path, version, ignored, from_image] : cached.entries) {
    if (version.kind == FileKind::folder && project::find_by_path(synced.baseline->entries, path) == nullptr)
      deleted.push_back(path);
  }
  project::remove_folders(std::move(deleted), guest, settings);
  // Other ignore rules may show more of what was installed.
  if (!synced.changes.changes.empty() || !synced.changes.side_files.empty()) {
    project::settle_baseline(*synced.baseline, guest, contents, settings);
  }
  guest.forget_edits();
  return std::move(*synced.baseline);
}

}  // namespace sandbox::environment

#include "project/environment/workspace.hpp"

#include <ranges>

#include "project/files/path_lists.hpp"
#include "project/files/stamps.hpp"
#include "project/merge/sync.hpp"

namespace sandbox::environment {
namespace {

std::set<std::string> manifests_and_folders(const EnvironmentPlan& plan) {
  std::set<std::string> paths;
  for (const auto& [path, bytes] : plan.recipe.manifests) project::add_with_folders(path, paths);
  return paths;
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
  project::renew_stamps(cached, guest, settings);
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

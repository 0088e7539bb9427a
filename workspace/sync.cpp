#include "workspace/sync.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "core/policy/paths.hpp"
#include "workspace/changes.hpp"
#include "workspace/diff.hpp"
#include "workspace/host_tree.hpp"
#include "workspace/import.hpp"
#include "workspace/merge_plan.hpp"
#include "workspace/project_folder.hpp"

namespace sandbox::workspace {
namespace {

using Entries = std::map<std::string, BaselineEntry, std::less<>>;

Entries by_path(std::vector<BaselineEntry> list) {
  Entries entries;
  for (auto& entry : list) {
    auto path = entry.path;
    entries.emplace(std::move(path), std::move(entry));
  }
  return entries;
}

std::optional<FileVersion> version_at(const Entries& entries, std::string_view path) {
  const auto found = entries.find(path);
  return found == entries.end() ? std::nullopt : std::optional(found->second.version);
}

bool has_folder(const Entries& entries, std::string_view path) {
  const auto version = version_at(entries, path);
  return version && version->kind == FileKind::folder;
}

/// The host never had what came with the image, so it has not deleted it either.
void carry_over_image_files(const Entries& old, Entries& fresh) {
  for (const auto& [path, entry] : old) {
    if (!entry.version.unlike_host || fresh.contains(path)) continue;
    auto known = parent_of(path);
    while (!known.empty() && !fresh.contains(known)) known = parent_of(known);
    if (!known.empty() && !has_folder(fresh, known)) continue;
    for (std::string_view step = path; step != known; step = parent_of(step)) fresh.insert(*old.find(step));
  }
}

Incoming host_changes(const Entries& old, const Entries& fresh, const MergeBases& bases,
                      const ProjectFolder& project) {
  std::set<std::string> paths;
  for (const auto& [path, base] : bases) paths.insert(path);
  for (const auto* entries : {&old, &fresh}) {
    for (const auto& [path, entry] : *entries) paths.insert(path);
  }
  Incoming incoming;
  for (const auto& path : paths) {
    const Change change{path, bases.contains(path) ? bases.at(path) : as_file(version_at(old, path)),
                        as_file(version_at(fresh, path))};
    if (has_folder(fresh, path) && !has_folder(old, path)) {
      incoming.new_folders.emplace(path, version_at(fresh, path)->permissions | 0700U);
    }
    if (has_folder(old, path) && !has_folder(fresh, path)) incoming.old_folders.insert(path);
    if (is_same(change.before, change.after)) continue;
    const auto left_out = change.after ? std::nullopt : project.look(path);
    if (!left_out || left_out->kind == FileKind::folder || left_out->kind == FileKind::other) {
      incoming.changes.push_back(change);
    } else if (left_out->kind == FileKind::file && !open_host_file(join_path(project.root(), path))) {
      throw project.failure("read", path);
    }
    // Otherwise it is only ignored now, and the sandbox keeps its own copy.
  }
  return incoming;
}

void send(const std::vector<Step>& steps, Guest& guest, const Contents& contents) {
  // Not the host's time, or a build in the sandbox could take the file for built already.
  const auto now_ns = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  guest.unpack([&](TreeSink& tree) {
    for (const auto& [path, from, to] : steps) {
      if (!to) {
        tree.remove(path);
        continue;
      }
      tree.add({path, to->kind, to->permissions, to->size,
                to->kind == FileKind::link ? contents.get(to->digest) : "", now_ns});
      if (to->kind == FileKind::file)
        contents.read(to->digest, [&](std::string_view bytes) { tree.write(bytes); });
    }
  });
}

void list_steps(const MergePlan& plan, SyncOutcome& outcome) {
  for (const auto& step : plan.steps) {
    if (as_file(step.to)) outcome.updated.push_back(step.path);
    if (as_file(step.from) && !step.to) outcome.deleted.push_back(step.path);
  }
  outcome.merged.assign(plan.merged.begin(), plan.merged.end());
  outcome.conflicts = plan.conflicts;
}

}  // namespace

Synced sync_project(const Experiment& experiment, const Baseline& baseline, const MergeBases& bases,
                    bool dry_run, Guest& guest, Contents& contents, const Settings& settings) {
  check_project_root(*experiment.project_path, settings);
  const ProjectFolder project(*experiment.project_path);
  auto now =
      read_project(project.root(), select_files(experiment, baseline.rules.choice, settings), contents);
  const auto old = by_path(baseline.entries);
  auto fresh = by_path(std::exchange(now.baseline.entries, {}));
  carry_over_image_files(old, fresh);

  const auto plan =
      plan_merge(MergeKind::sync, host_changes(old, fresh, bases, project), guest, contents, settings);
  Synced synced{.outcome = {.experiment_id = experiment.id, .is_dry_run = dry_run}};
  list_steps(plan, synced.outcome);
  for (auto& warning : now.warnings) {
    if (std::ranges::count(experiment.warnings, warning) == 0)
      synced.outcome.warnings.push_back(std::move(warning));
  }
  if (dry_run || !plan.conflicts.empty()) return synced;

  if (!plan.steps.empty()) send(plan.steps, guest, contents);
  auto& entries = now.baseline.entries;
  for (auto& [path, entry] : fresh) {
    if (const auto before = version_at(old, path); is_same(before, entry.version))
      entry.version.stamp = before->stamp;
    entries.push_back(std::move(entry));
  }
  // A stamp counts only once its bytes were seen, since a job may write at any time.
  synced.changes = detect_changes(
      now.baseline, {}, Keep::diffable, guest, contents, settings,
      [&](const std::string& path, std::int64_t stamp) {
        std::ranges::lower_bound(entries, path, {}, &BaselineEntry::path)->version.stamp = stamp;
      });
  synced.baseline = std::move(now.baseline);
  return synced;
}

}  // namespace sandbox::workspace

#include "project/merge/sync.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/os/spellings.hpp"
#include "core/policy/paths.hpp"
#include "project/changes/changes.hpp"
#include "project/changes/diff.hpp"
#include "project/files/path_lists.hpp"
#include "project/files/project_folder.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::project {
namespace {

/// A view of lists that outlive it.
using Entries = std::map<std::string_view, const BaselineEntry*>;

Entries by_path(const std::vector<BaselineEntry>& list) {
  Entries entries;
  for (const auto& entry : list) entries.emplace_hint(entries.end(), entry.path, &entry);
  return entries;
}

std::optional<FileVersion> version_at(const Entries& entries, std::string_view path) {
  const auto found = entries.find(path);
  return found == entries.end() ? std::nullopt : std::optional(found->second->version);
}

bool has_folder(const Entries& entries, std::string_view path) {
  const auto version = version_at(entries, path);
  return version && version->kind == FileKind::folder;
}

/// The host never had what came with the image, so it has not deleted it either.
void carry_over_image_files(const Entries& old, Entries& fresh) {
  for (const auto& [path, entry] : old) {
    if (!entry->from_image || fresh.contains(path)) continue;
    auto known = parent_of(path);
    while (!known.empty() && !fresh.contains(known)) known = parent_of(known);
    if (!known.empty() && !has_folder(fresh, known)) continue;
    for (std::string_view step = path; step != known; step = parent_of(step)) fresh.insert(*old.find(step));
  }
}

/// Whether the host has deleted a file that is no longer in its tree. If it only ignores it now, the sandbox
/// keeps its own copy.
using IsDeleted = std::function<bool(const std::string& path)>;

bool is_deleted_from(const ProjectFolder& project, os::Spellings& spellings, const std::string& path) {
  const auto left_out = project.look(path);
  if (left_out && spellings.differs(path)) return true;
  if (left_out && left_out->kind == FileKind::file && !open_host_file(join_path(project.root(), path))) {
    throw project.failure("read", path);
  }
  return !left_out || left_out->kind == FileKind::folder || left_out->kind == FileKind::other;
}

Incoming host_changes(const Entries& old, const Entries& fresh, const MergeBases& bases,
                      const IsDeleted& is_deleted) {
  std::set<std::string_view> paths;
  for (const auto& [path, base] : bases) paths.insert(path);
  for (const auto* entries : {&old, &fresh}) {
    for (const auto& [path, entry] : *entries) paths.insert(path);
  }
  Incoming incoming;
  for (const auto view : paths) {
    const std::string path(view);
    const Change change{path, bases.contains(path) ? bases.at(path) : as_file(version_at(old, path)),
                        as_file(version_at(fresh, path))};
    if (has_folder(fresh, path) && !has_folder(old, path)) {
      incoming.new_folders.emplace(path, version_at(fresh, path)->permissions | 0700U);
    }
    if (has_folder(old, path) && !has_folder(fresh, path)) incoming.old_folders.insert(path);
    if (is_same(change.before, change.after)) continue;
    if (change.after || is_deleted(path)) incoming.changes.push_back(change);
  }
  return incoming;
}

/// Planning reads many files, which gives a running job time to write to one that is about to be replaced.
std::vector<Conflict> written_meanwhile(const MergePlan& plan, Guest& guest) {
  std::map<std::string_view, std::int64_t> stamps;
  std::set<std::string> folders;
  for (const auto& [path, from, to] : plan.steps) {
    if (!as_file(from) && !as_file(to)) continue;
    stamps.emplace(path, from ? from->stamp : -1);
    folders.emplace(parent_of(path));
  }
  std::vector<Conflict> conflicts;
  if (folders.empty()) return conflicts;
  guest.list({folders.begin(), folders.end()}, [&](const FileInfo& file) {
    const auto seen = stamps.find(file.path);
    if (seen == stamps.end() || file.kind == FileKind::folder || seen->second == 0 ||
        seen->second == file.stamp)
      return;
    conflicts.push_back({file.path, "a job wrote to it during the sync"});
    stamps.erase(seen);
  });
  return conflicts;
}

/// Gives the conflicts, if there are any, and then sends nothing.
std::vector<Conflict> send(const MergePlan& plan, Guest& guest, const Contents& contents) {
  // Not the host's time, or a build in the sandbox could take the file for built already.
  const auto now_ns = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  std::vector<Conflict> conflicts;
  guest.unpack(Guest::IfWritten::fail, [&](TreeSink& tree) {
    // Only now, when the guest watches for later writes, so that none falls between the two checks.
    conflicts = written_meanwhile(plan, guest);
    if (!conflicts.empty()) return;
    for (const auto& [path, from, to] : plan.steps) {
      to ? send_version(path, *to, now_ns, contents, tree) : tree.remove(path);
    }
  });
  return conflicts;
}

void list_steps(const MergePlan& plan, SyncOutcome& outcome) {
  for (const auto& step : plan.steps) {
    if (as_file(step.to)) outcome.updated.push_back(step.path);
    if (as_file(step.from) && !step.to) outcome.deleted.push_back(step.path);
  }
  outcome.merged.assign(plan.merged.begin(), plan.merged.end());
  outcome.conflicts = plan.conflicts;
}

/// Has each file that the sandbox changed count as changed by the host too, unless only the sandbox ever had
/// it.
MergeBases bases_for_reset(const ChangeSet& changes, const Entries& fresh) {
  MergeBases bases;
  for (const auto& change : changes.changes) {
    if (change.before || fresh.contains(change.path)) bases[change.path] = change.after;
  }
  return bases;
}

/// Where the host has taken an apply back, as `git stash` does, the sandbox may have the only copy of that
/// work, which therefore counts as never applied.
MergeBases bases_for_sync(MergeBases bases, const Entries& old, const Entries& fresh, const ChangeSet& own,
                          const IsDeleted& is_deleted, SyncOutcome& outcome) {
  std::vector<std::string> kept;
  for (const auto& change : own.changes) {
    const auto& path = change.path;
    const auto on_host = as_file(version_at(fresh, path));
    if (!bases.contains(path) || is_same(bases.at(path), on_host)) continue;
    if (!is_same(as_file(version_at(old, path)), on_host) || (!on_host && !is_deleted(path))) continue;
    bases.erase(path);
    kept.push_back(path);
  }
  if (!kept.empty()) {
    outcome.warnings.push_back(fmt::format(
        "The host has taken back what was applied to {}. The sandbox keeps that work, as changes to apply.",
        some_of(kept)));
  }
  return bases;
}

void warn_of_dropped(const ChangeSet& before, const Baseline& baseline, Synced& synced) {
  std::vector<std::string> dropped;
  for (const auto& change : before.changes) {
    const auto& path = change.path;
    const auto* entry = find_by_path(baseline.entries, path);
    const bool is_known = entry != nullptr && entry->version.kind != FileKind::other;
    if (change.after && !is_known && find_by_path(synced.changes.changes, path) == nullptr &&
        std::ranges::count(synced.outcome.deleted, path) == 0) {
      dropped.push_back(path);
    }
  }
  if (dropped.empty()) return;
  synced.outcome.warnings.push_back(
      fmt::format("The host now ignores {}, so the sandbox's changes there are in no diff or patch. To keep "
                  "them, name them in the paths of apply_changes.",
                  some_of(dropped)));
}

/// What the host has not changed keeps its stamp.
std::vector<BaselineEntry> with_old_stamps(const Entries& fresh, const Entries& old) {
  std::vector<BaselineEntry> entries;
  entries.reserve(fresh.size());
  for (const auto& [path, entry] : fresh) {
    const auto before = version_at(old, path);
    entries.emplace_back(*entry).version.stamp = is_same(before, entry->version) ? before->stamp : 0;
  }
  return entries;
}

Synced merge_in(const SyncWish& wish, Baseline target, const IsDeleted& is_deleted, Guest& guest,
                Contents& contents, const Settings& settings) {
  const auto old = by_path(wish.baseline.entries);
  auto fresh = by_path(target.entries);
  carry_over_image_files(old, fresh);

  Synced synced{.outcome = {.experiment_id = wish.experiment.id, .is_dry_run = wish.dry_run}};
  const auto own = detect_changes(wish.baseline, {}, Keep::diffable, guest, contents, settings);
  const auto bases = wish.kind == MergeKind::reset
                         ? bases_for_reset(own, fresh)
                         : bases_for_sync(wish.bases, old, fresh, own, is_deleted, synced.outcome);
  const auto plan =
      plan_merge(wish.kind, host_changes(old, fresh, bases, is_deleted), guest, contents, settings);
  list_steps(plan, synced.outcome);
  if (wish.dry_run || !plan.conflicts.empty()) return synced;
  if (!plan.steps.empty()) synced.outcome.conflicts = send(plan, guest, contents);
  if (!synced.outcome.conflicts.empty()) return synced;
  for (const auto& step : plan.steps) {
    if (wish.kind == MergeKind::reset && bases.contains(step.path)) synced.overruled.push_back(step.path);
  }

  auto& entries = target.entries = with_old_stamps(std::exchange(fresh, {}), old);
  // A stamp counts only once its bytes were seen, since a job may write at any time.
  synced.changes = detect_changes(
      target, {}, Keep::diffable, guest, contents, settings,
      [&](const std::string& path, std::int64_t stamp) {
        std::ranges::lower_bound(entries, path, {}, &BaselineEntry::path)->version.stamp = stamp;
      });
  warn_of_dropped(own, target, synced);
  synced.baseline = std::move(target);
  return synced;
}

}  // namespace

Import read_for_sync(const SyncWish& wish, Contents& contents, const Settings& settings) {
  check_project_root(*wish.experiment.project_path, settings);
  const ProjectFolder project(*wish.experiment.project_path);
  // What an apply has written is untracked until someone adds it, and a fixture that it changed is no
  // longer as committed.
  SharedFiles shared;
  for (const auto& [path, base] : wish.bases)
    shared.emplace(path, base ? std::string_view(base->digest) : "");
  for (const auto& entry : wish.baseline.entries) {
    if (as_file(entry.version)) shared.emplace(entry.path, entry.version.digest);
  }
  auto selection = select_files(wish.experiment, wish.baseline.rules.choice, settings, shared);
  selection.rules.chosen_at_ns = wish.baseline.rules.chosen_at_ns;
  return read_project(project.root(), std::move(selection), contents);
}

Synced sync_project(const SyncWish& wish, Import now, Guest& guest, Contents& contents,
                    const Settings& settings) {
  const ProjectFolder project(*wish.experiment.project_path);
  os::Spellings spellings(project.root());
  auto synced = merge_in(wish, std::move(now.baseline),
                         std::bind_front(is_deleted_from, std::cref(project), std::ref(spellings)), guest,
                         contents, settings);
  for (auto& warning : now.warnings) {
    if (std::ranges::count(wish.experiment.warnings, warning) == 0)
      synced.outcome.warnings.push_back(std::move(warning));
  }
  return synced;
}

Synced repeat_sync(const SyncWish& wish, Baseline target, const std::set<std::string_view>& deleted,
                   Guest& guest, Contents& contents, const Settings& settings) {
  return merge_in(
      wish, std::move(target), [&](const std::string& path) { return deleted.contains(path); }, guest,
      contents, settings);
}

std::string describe_conflicts(const std::vector<Conflict>& conflicts) {
  const auto& first = conflicts.at(0);
  return fmt::format("{}, such as at '{}', where {}", counted(std::ssize(conflicts), "conflict"),
                     abbreviate(first.path, 200), first.reason);
}

}  // namespace sandbox::project

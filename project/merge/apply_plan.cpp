#include "project/merge/apply_plan.hpp"

#include <algorithm>
#include <deque>

#include "core/base/digest.hpp"
#include "core/base/ids.hpp"
#include "core/base/paths.hpp"
#include "core/os/files.hpp"
#include "core/os/process.hpp"
#include "core/policy/paths.hpp"
#include "guest/shared/codec.hpp"
#include "project/changes/diff.hpp"
#include "project/changes/patch.hpp"
#include "project/files/path_lists.hpp"
#include "project/files/project_folder.hpp"
#include "project/merge/merge_plan.hpp"
#include "project/merge/name_clashes.hpp"

namespace sandbox::project {
namespace {

/// Decides which paths are never written, by today's settings and the host as it is now.
class Guard {
 public:
  Guard(ProjectFolder& project, const std::vector<Change>& changes, const Settings& settings)
      : project_(project), protected_(protected_folders(settings)) {
    for (const auto& change : changes) {
      if (change.after) add_with_folders(fold_case(change.path), incoming_);
    }
  }

  const char* objection_to(const Change& change) {
    const auto absolute = join_path(project_.root(), change.path);
    if (std::ranges::any_of(protected_, [&](const auto& folder) {
          return os::is_within_on_disk(absolute, folder) || os::is_within_on_disk(folder, absolute);
        })) {
      return "it is a protected path";
    }
    if (has_secret_name(change.path) && !change.before && project_.look(change.path) &&
        !project_.holds(change.path, change.after)) {
      return "the host has a secret of that name, which the sandbox never saw";
    }
    if (has_reserved_name({absolute, change.before, change.after}) ||
        is_in_repository(parent_of(change.path))) {
      return "it is among git's own files";
    }
    if (!change.is_stored())
      return "its content was not saved: it is beyond MAX_PROJECT_BYTES, or its sandbox was lost first";
    if (change.before && change.before->unlike_host) {
      return "it came with the image, or the host's copy has credentials that the sandbox never saw";
    }
    return nullptr;
  }

 private:
  /// Git's folder can have any name, and its hooks run on the host. An apply must not make one either.
  bool is_in_repository(std::string_view folder) {
    if (const auto known = repositories_.find(folder); known != repositories_.end()) return known->second;
    const auto has = [&](const char* name) {
      return incoming_.contains(fold_case(join_path(folder, name))) || project_.look(join_path(folder, name));
    };
    const bool is_inside = (!folder.empty() && is_in_repository(parent_of(folder))) ||
                           (has("HEAD") && ((has("objects") && has("refs")) || has("commondir")));
    return repositories_.emplace(folder, is_inside).first->second;
  }

  ProjectFolder& project_;
  std::vector<std::string> protected_;
  /// In lower case, since on many disks git takes `head` for `HEAD`.
  std::set<std::string> incoming_;
  std::map<std::string, bool, std::less<>> repositories_;
};

/// Follows a link as the kernel would once `planned`, which has no target for what is no link, is in place.
/// `folded` has the planned links by `fold_case`, for a disk that ignores letter case.
bool leaves_project(const std::string& path, const ProjectFolder& project,
                    const std::map<std::string, std::optional<std::string>>& planned,
                    const std::map<std::string, std::string>& folded) {
  const auto& root = project.root();
  const auto target_of = [&](const std::string& inner) -> std::optional<std::string> {
    if (const auto found = planned.find(inner); found != planned.end()) return found->second;
    const auto file = project.look(inner);
    if (const auto alike = folded.find(fold_case(inner)); !file && alike != folded.end())
      return alike->second;
    return file && file->kind == FileKind::link ? std::optional(file->link_target) : std::nullopt;
  };
  std::string place(parent_of(path));
  std::deque<std::string> names{std::string(base_name(path))};
  for (int links_left = 40; !names.empty() && links_left > 0;) {
    const auto name = std::move(names.front());
    names.pop_front();
    if (name == "..") {
      if (place.empty()) return true;
      place.resize(parent_of(place).size());
    }
    if (name.empty() || name == "." || name == "..") continue;
    auto target = target_of(join_path(place, name));
    if (!target) {
      place = join_path(place, name);
      continue;
    }
    --links_left;
    if (target->starts_with('/')) {
      if (!is_within(*target, root)) return true;
      target->erase(0, root.size());
      place.clear();
    }
    const auto parts = split(*target, '/');
    names.insert(names.begin(), parts.begin(), parts.end());
  }
  return false;
}

std::vector<TouchedFile> touched_files(const MergePlan& plan, const ProjectFolder& project,
                                       const Contents& contents) {
  std::vector<TouchedFile> files;
  std::map<std::string, std::optional<std::string>> links;
  std::map<std::string, std::string> folded_links;
  for (const auto& step : plan.steps) {
    TouchedFile file{{step.path, as_file(step.from), as_file(step.to)}, plan.merged.contains(step.path)};
    const auto& change = file.change;
    if (!change.before && !change.after) continue;
    count_lines(file.change, contents);
    file.is_new_executable =
        change.after && change.after->is_executable() && !(change.before && change.before->is_executable());
    if (change.after && change.after->kind == FileKind::link)
      file.link_target = contents.get(change.after->digest);
    links[step.path] = file.link_target;
    if (file.link_target) folded_links[fold_case(step.path)] = *file.link_target;
    files.push_back(std::move(file));
  }
  for (auto& file : files)
    file.leaves_project = file.link_target && leaves_project(file.change.path, project, links, folded_links);
  std::ranges::sort(files, {},
                    [](const TouchedFile& file) -> const std::string& { return file.change.path; });
  return files;
}

/// The host's own edits are no part of it: they need nobody's approval, and stay.
std::string digest_of(const ApplyPlan& plan, const std::vector<Change>& changes) {
  Digest digest(Digest::sha256);
  digest.add(
      wire::encode(plan.record.experiment_id, plan.record.project_path, plan.record.undoes.value_or("")));
  for (const auto& file : plan.outcome.files) {
    const auto& change = *std::ranges::lower_bound(changes, file.change.path, {}, &Change::path);
    digest.add(wire::encode(change.path, file.is_new_executable, file.leaves_project));
    for (const auto& side : {change.before, change.after}) {
      const auto version = side.value_or(FileVersion{FileKind::other});
      digest.add(wire::encode(version.kind, version.permissions, version.digest));
    }
  }
  return std::move(digest).hex();
}

void complete(ApplyPlan& plan, Incoming incoming, ProjectFolder& project, Contents& contents,
              const Settings& settings) {
  auto& [outcome, record] = plan;
  std::ranges::sort(incoming.changes, {}, &Change::path);
  auto merge =
      plan_merge(record.undoes ? MergeKind::undo : MergeKind::apply, incoming, project, contents, settings);
  if (merge.conflicts.empty()) merge.conflicts = foresee_clashes(merge.steps, project);
  record.id = new_id("");
  record.project_path = outcome.project_path = project.root();
  outcome.experiment_id = record.experiment_id;
  outcome.status = merge.conflicts.empty() ? ApplyStatus::needs_approval : ApplyStatus::conflict;
  outcome.files = touched_files(merge, project, contents);
  outcome.conflicts = std::move(merge.conflicts);
  ChangeSet written;
  for (const auto& file : outcome.files) written.changes.push_back(file.change);
  outcome.totals = stats_of(written);
  outcome.digest = digest_of(plan, incoming.changes);
  // Nobody is asked if there are no files, so not even a folder may change then.
  if (!outcome.files.empty()) record.steps = std::move(merge.steps);
}

}  // namespace

ApplyPlan plan_apply(const ApplyWish& wish, Contents& contents, const Settings& settings) {
  const auto& experiment = wish.experiment;
  check_project_root(*experiment.project_path, settings);
  ProjectFolder project(*experiment.project_path);
  auto [changes, omissions, left_out, warnings] = choose_changes(wish, project, contents);
  Guard guard(project, changes, settings);
  std::vector<Change> allowed;
  for (auto& change : changes) {
    const auto* objection = guard.objection_to(change);
    if (objection == nullptr) {
      allowed.push_back(std::move(change));
    } else if (change.after || project.look(change.path)) {
      left_out.push_back({change.path, objection});
      if (change.after) omissions.push_back(change.path);
    }
  }
  const auto held = hold_deletions(allowed, omissions, wish.globs);

  const auto mode_bits = 0777U & ~os::read_umask();
  ApplyPlan plan{.record = {.experiment_id = experiment.id}};
  Incoming incoming{.folder_permissions = mode_bits};
  for (auto& change : allowed) {
    if (held.contains(change.path)) {
      left_out.push_back({change.path, change.after ? "a deletion that is left out must make room for it"
                                                    : "its deletion may be half of a move to a path that is "
                                                      "left out; name it in 'paths' to delete it"});
      continue;
    }
    plan.record.base_moves.push_back({change.path, change.before, change.after});
    if (change.after) {
      change.after->permissions = (change.after->permissions | 0600U) & mode_bits;
    } else {
      // As git does, since a patch knows nothing of folders.
      add_with_folders(parent_of(change.path), incoming.old_folders);
    }
    incoming.changes.push_back(std::move(change));
  }
  std::ranges::sort(left_out, {}, &Conflict::path);
  plan.outcome.left_out = std::move(left_out);
  plan.outcome.warnings = std::move(warnings);
  complete(plan, std::move(incoming), project, contents, settings);
  return plan;
}

ApplyPlan plan_undo(const ApplyRecord& applied, Contents& contents, const Settings& settings) {
  check_project_root(applied.project_path, settings);
  ProjectFolder project(applied.project_path);
  ApplyPlan plan{.record = {.experiment_id = applied.experiment_id, .undoes = applied.id}};
  Incoming incoming{.folder_permissions = 0777U & ~os::read_umask()};
  for (const auto& step : applied.steps) {
    if (as_file(step.from) || as_file(step.to)) {
      incoming.changes.push_back({step.path, step.to, step.from});
      // The sandbox has had the host's own edits by now, so the file that comes back is what both shared.
      if (applied.is_synced) plan.record.base_moves.push_back({step.path, step.to, step.from});
    } else if (step.from) {
      incoming.new_folders.emplace(step.path, step.from->permissions);
    } else {
      incoming.old_folders.insert(step.path);
    }
  }
  if (!applied.is_synced) {
    for (const auto& move : applied.base_moves)
      plan.record.base_moves.push_back({move.path, move.to, move.from});
  }
  complete(plan, std::move(incoming), project, contents, settings);
  return plan;
}

}  // namespace sandbox::project

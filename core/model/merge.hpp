#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/files.hpp"

// What bringing changes from one tree into another comes to: an apply, its undo, or a sync.
namespace sandbox {

struct Conflict {
  std::string path;
  /// A clause, such as `the host and the sandbox changed the same lines`.
  std::string reason;
};

/// One change of one name. A name that turns from a folder into a file, or back, takes two.
struct Step {
  std::string path;
  std::optional<FileVersion> from;
  std::optional<FileVersion> to;
};

/// What an apply or an undo does to one file of the host.
struct TouchedFile {
  /// From the host's file as it is to what it becomes.
  Change change;
  /// The host has edits of its own in it, which stay.
  bool is_merged = false;
  bool is_new_executable = false;
  /// If it becomes a link.
  std::optional<std::string> link_target;
  bool leaves_project = false;
};

struct ShownCommit {
  std::string id;
  std::string subject;
  std::vector<std::string> paths;
};

struct BranchChange {
  std::string name;
  /// Where it points afterwards. Empty if it is deleted, or stays as it is.
  std::string tip;
  /// Those that it gains, or in an undo loses. The oldest comes first.
  std::vector<ShownCommit> commits;
};

enum class ApplyStatus { applied, dry_run, conflict, declined, needs_approval, undone, incomplete };
constexpr auto names_of(ApplyStatus /*tag*/) {
  return std::array{"APPLIED", "DRY_RUN", "CONFLICT", "DECLINED", "NEEDS_APPROVAL", "UNDONE", "INCOMPLETE"};
}

/// Of an apply or an undo. The host was written to only if it is `applied`, `incomplete` or `undone`, and
/// `has_work`.
struct ApplyOutcome {
  std::string experiment_id;
  std::string project_path;
  ApplyStatus status = ApplyStatus::needs_approval;
  /// All of them, sorted by path. With conflicts, those that would have gone through.
  std::vector<TouchedFile> files;
  std::vector<Conflict> conflicts;
  ChangeStats totals;
  /// What the sandbox has and the host does not get. Any of it makes an apply `incomplete`.
  std::vector<Conflict> left_out;
  std::vector<std::string> warnings;
  /// Of the project, the paths and their bytes: what a person approves.
  std::string digest;
  /// If set, `files` change on that branch, and not in the project's folder.
  std::optional<BranchChange> branch;

  bool has_work() const { return branch ? !branch->commits.empty() : !files.empty(); }
};

struct SyncOutcome {
  std::string experiment_id;
  bool is_dry_run = false;
  std::vector<std::string> updated;
  /// Those of `updated` in which the sandbox has edits of its own, which stay.
  std::vector<std::string> merged;
  std::vector<std::string> deleted;
  std::vector<Conflict> conflicts;
  std::vector<std::string> warnings;
  Timestamp began_at = current_time();
};

}  // namespace sandbox

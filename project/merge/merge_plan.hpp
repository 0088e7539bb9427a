#pragma once

#include <map>
#include <set>

#include "core/backend/guest.hpp"
#include "core/model/merge.hpp"
#include "core/model/settings.hpp"

// A three-way merge of one tree's changes into another, which may be the host's or a sandbox's.
namespace sandbox::project {

struct Incoming {
  /// Each from the version that both trees last shared. A new file gets the permissions that it has here.
  std::vector<Change> changes;
  /// To make though they may stay empty, with their permissions.
  std::map<std::string, std::uint32_t> new_folders;
  /// To remove if nothing is left in them.
  std::set<std::string> old_folders;
  /// For the other folders that must be made.
  std::uint32_t folder_permissions = 0755;
};

enum class MergeKind {
  apply,
  sync,
  /// Any edit of the target's is a conflict, and permissions come back exactly.
  undo,
  /// Like `sync`, but where both sides changed a file, the incoming one wins.
  reset,
};

struct MergePlan {
  /// In the order in which to take them.
  std::vector<Step> steps;
  std::vector<Conflict> conflicts;
  /// The paths whose new content has edits from both sides.
  std::set<std::string> merged;
};

/// Writes nothing but `contents`, which gets both sides of every step.
MergePlan plan_merge(MergeKind kind, const Incoming& incoming, FileTree& target, Contents& contents,
                     const Settings& settings);

/// Nothing for a folder, or for a name that was left on the host.
std::optional<FileVersion> as_file(const std::optional<FileVersion>& version);

}  // namespace sandbox::project

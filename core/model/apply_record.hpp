#pragma once

#include <map>

#include "core/model/merge.hpp"

namespace sandbox {

/// By path, the version that the host and the sandbox last shared, where that is not the baseline's.
using MergeBases = std::map<std::string, std::optional<FileVersion>>;

enum class ApplyState {
  /// The host is as before, but for new files under hidden names.
  staging,
  /// The host may be anywhere between before and after. Found abandoned, it is rolled back.
  switching,
  /// The host has it all, but the old files are still there under hidden names.
  clearing,
  applied,
};
constexpr auto names_of(ApplyState /*tag*/) {
  return std::array{"staging", "switching", "clearing", "applied"};
}

/// An apply, or the undoing of one. It is stored before the host is touched.
struct ApplyRecord {
  std::string id;
  std::string experiment_id;
  std::string project_path;
  ApplyState state = ApplyState::staging;
  /// The id of the apply that this reverts.
  std::optional<std::string> undoes;
  /// Whether a sync has since made its result part of the baseline.
  bool is_synced = false;
  std::vector<Step> steps;
  /// What it does to the merge bases.
  std::vector<Step> base_moves;
  /// Only once it is stored.
  Timestamp at;
};

/// An apply to a branch. It is stored before the branch moves, so it counts only if that has happened.
struct BranchMove {
  std::int64_t number = 0;
  std::string experiment_id;
  std::string name;
  /// Empty if it made the branch.
  std::string from;
  std::string to;
  std::vector<std::string> commits;
  /// These two tell what work it brought.
  std::string sandbox_head;
  std::int64_t last_edit_ns = 0;
  Timestamp at = current_time();
};

}  // namespace sandbox

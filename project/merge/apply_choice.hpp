#pragma once

#include "core/model/apply_record.hpp"
#include "project/changes/held_deletions.hpp"
#include "project/files/project_folder.hpp"

// Which of a sandbox's files an apply is about.
namespace sandbox::project {

struct ApplyWish {
  const Experiment& experiment;
  const Baseline& baseline;
  const MergeBases& bases;
  const ChangeSet& look;
  /// None for all changes.
  const std::vector<std::string>& globs;
};

struct ApplyChoice {
  /// Those that the host has not had yet, each from its merge base. Sorted by path.
  std::vector<Change> changes;
  /// The new files among `left_out`.
  std::vector<std::string> omissions;
  /// What the host would lack unless it is named.
  std::vector<Conflict> left_out;
  std::vector<std::string> warnings;
};

ApplyChoice choose_changes(const ApplyWish& wish, ProjectFolder& project, Contents& contents);

}  // namespace sandbox::project

#pragma once

#include "core/model/snapshot.hpp"
#include "core/policy/admission.hpp"

// Plans for experiments that come from another. Each is admitted afresh, under today's settings.
namespace sandbox {

/// Throws INVALID_ARGUMENT for a name that is no single word.
Snapshot plan_snapshot(const Experiment& source, const std::optional<std::string>& name);

/// The wish decides what it names, and the network; the snapshot decides the rest.
ExperimentPlan plan_from_snapshot(const ExperimentWish& wish, const Snapshot& snapshot,
                                  const Settings& settings);

/// `variables` are the parent's, as `NAME=value`.
ExperimentPlan plan_fork(const Snapshot& snapshot, const std::string& objective,
                         const std::vector<std::string>& variables, const Settings& settings);

struct ReplayWish {
  std::optional<std::string> base_image;
  std::vector<std::string> environment_allowlist;
};

ExperimentPlan plan_replay(const Experiment& original, const ReplayWish& wish, const Settings& settings);

}  // namespace sandbox

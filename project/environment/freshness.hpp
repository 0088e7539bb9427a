#pragma once

#include "core/backend/guest.hpp"
#include "core/model/settings.hpp"
#include "project/environment/dependencies/dependencies.hpp"
#include "project/environment/recipe.hpp"

// Whether what an environment installed and built still goes with the workspace.
namespace sandbox::environment {

struct Freshness {
  /// Shell text that runs each rebuild whose sources have changed, and exits if one fails. May be empty.
  std::string rebuilds;
  /// The manifests that are no longer those that were installed from.
  std::vector<std::string> edited_inputs;
  /// None unless one is edited.
  std::vector<DependencyList> lists;
};

/// `installed_at` is when a command last installed dependencies, if one has.
Freshness check_freshness(const Experiment& experiment, const Baseline& baseline,
                          std::optional<Timestamp> installed_at, FileTree& workspace,
                          const Contents& contents, const Settings& settings);

/// Shell text that marks as done those rebuilds that a step has just run. May be empty.
std::string note_built(const ProjectEnvironment& environment, const Baseline& baseline);

/// Those whose sources differ between a cached environment and the project as it is now.
std::vector<Step> rebuilds_between(const Experiment& experiment, const Baseline& cached, const Baseline& now);

/// The job, with `rebuilds` ahead of its command.
Job with_rebuilds(Job job, const std::string& rebuilds);

std::string out_of_date_warning(const Experiment& experiment, const std::vector<std::string>& edited_inputs);

}  // namespace sandbox::environment

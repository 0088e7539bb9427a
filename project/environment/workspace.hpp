#pragma once

#include "project/changes/import.hpp"
#include "project/environment/plan.hpp"

// The workspace of a sandbox that gets an environment.
namespace sandbox::environment {

void write_manifests(const EnvironmentPlan& plan, Guest& guest);
/// Removes those that only stood in for a file.
void remove_stand_ins(const EnvironmentPlan& plan, Guest& guest);

/// Whether the sandbox got the files that the plan was made from. The host may have changed in between.
bool has_planned_inputs(const ProjectEnvironment& environment, const Baseline& baseline);

/// Makes a copy of a cached environment, whose baseline there is `cached`, hold the files of `now` and no
/// others of the project. Gives its baseline. Throws SNAPSHOT_NOT_FOUND if they do not fit over what was
/// installed.
Baseline catch_up(const Experiment& experiment, Baseline cached, Baseline now, Guest& guest,
                  Contents& contents, const Settings& settings);

}  // namespace sandbox::environment

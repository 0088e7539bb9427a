#pragma once

#include "core/policy/admission.hpp"
#include "project/environment/project_files.hpp"

namespace sandbox::environment {

/// Gives the plan's experiment the services that the call asks for, and those that the project's description
/// of its environment names. One of the former that cannot run is an error, and one of the latter a warning.
void plan_services(ExperimentPlan& plan, const ProjectFiles& files, const Settings& settings);

}  // namespace sandbox::environment

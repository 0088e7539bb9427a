#pragma once

#include "project/environment/plan.hpp"

namespace sandbox::environment {

/// A digest of all that decides what a build leaves, but for the image's content and the project's source.
std::string cache_key(const EnvironmentPlan& plan, const Experiment& experiment, const Settings& settings);

}  // namespace sandbox::environment

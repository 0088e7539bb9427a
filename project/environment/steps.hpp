#pragma once

#include "core/model/job.hpp"
#include "core/model/settings.hpp"
#include "project/environment/recipe.hpp"

// The steps of a recipe as jobs.
namespace sandbox::environment {

Job plan_step(const Step& step, const Experiment& experiment, const Settings& settings);

/// What the step gets, whatever it asks for.
Access access_for(const Step& step, const Settings& settings);

/// Sentences with the cause, and where to read more.
std::string explain_failure(const Step& step, const Job& job, const Settings& settings);

}  // namespace sandbox::environment

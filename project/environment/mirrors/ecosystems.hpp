#pragma once

#include "project/environment/mirrors/survey.hpp"

// Each reads the settings of one family of package managers, and points the sandbox's at the same registries.
namespace sandbox::environment {

void survey_node(MirrorSurvey& survey);
void survey_python(MirrorSurvey& survey);

}  // namespace sandbox::environment

#pragma once

#include "project/environment/mirrors/survey.hpp"

// Each reads the settings of one family of package managers, and points the sandbox's at the same registries.
namespace sandbox::environment {

void survey_node(MirrorSurvey& survey);
void survey_python(MirrorSurvey& survey);
void survey_cargo(MirrorSurvey& survey);
void survey_go(MirrorSurvey& survey);
void survey_maven(MirrorSurvey& survey);
void survey_bundler(MirrorSurvey& survey);

}  // namespace sandbox::environment

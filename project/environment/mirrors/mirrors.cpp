#include "project/environment/mirrors/mirrors.hpp"

#include "project/environment/mirrors/ecosystems.hpp"

namespace sandbox::environment {

Mirrors read_mirrors(const Settings& settings, const std::string& system_root) {
  MirrorSurvey survey(settings, system_root);
  for (const auto read : {survey_node, survey_python, survey_cargo, survey_go, survey_maven, survey_bundler})
    read(survey);
  return survey.take();
}

}  // namespace sandbox::environment

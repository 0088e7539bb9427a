#pragma once

#include "project/environment/mirrors/survey.hpp"

namespace sandbox::environment {

/// By scope, without its `@`. The empty scope stands for all other packages.
using NodeRegistries = std::map<std::string, RegistryAddress>;

/// Those of npm, pnpm and Yarn 1.
NodeRegistries read_npm_registries(MirrorSurvey& survey);
/// Those of Yarn 2 and later.
NodeRegistries read_yarn_registries(MirrorSurvey& survey);

}  // namespace sandbox::environment

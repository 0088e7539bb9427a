#pragma once

#include "project/environment/toolchains/kinds.hpp"
#include "project/results/test_report/runner.hpp"

// Which toolchains a project needs, and in which folders.
namespace sandbox::environment {

struct Need {
  ToolchainKind kind;
  Folder folder;
};

/// For the tests of `workdir`. The main one comes first.
std::vector<Need> survey_needs(const Folder& workdir);

/// What a test run with no command would pick there.
std::optional<TestRunner> test_runner_in(const Folder& folder);

}  // namespace sandbox::environment

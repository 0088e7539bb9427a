#pragma once

#include "project/environment/toolchains/python_project.hpp"

namespace sandbox::environment::python {

struct ReadyEnvironment {
  /// Of its folder.
  std::string name;
  /// How the project itself is installed there.
  enum class Install { none, editable, copied };
  Install project = Install::none;
};

/// For a sandbox with no daemon: an environment in the project that has all that it requires.
std::optional<ReadyEnvironment> find_installed(const Plan& plan, const Project& project, Strings required);

}  // namespace sandbox::environment::python

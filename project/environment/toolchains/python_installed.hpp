#pragma once

#include "project/environment/toolchains/python_project.hpp"

namespace sandbox::environment::python {

struct ReadyEnvironment {
  /// Of its folder.
  std::string name;
  /// Whether the project itself is installed there.
  bool has_project = false;
  /// If that is a copy: the folder that it was copied from, as a name within the project's own.
  std::optional<std::string> copied_from;
};

/// For a sandbox with no daemon: an environment in the project that has all that it requires.
std::optional<ReadyEnvironment> find_installed(const Plan& plan, const Project& project, Strings required);

}  // namespace sandbox::environment::python

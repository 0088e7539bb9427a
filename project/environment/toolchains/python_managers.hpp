#pragma once

#include "project/environment/toolchains/python_project.hpp"

namespace sandbox::environment::python {

/// How one of uv, Poetry, PDM and Pipenv installs a project's dependencies into the active environment.
struct Manager {
  std::string program;
  /// What pip installs to get it.
  Strings packages;
  /// Installs everything, for a person or an agent.
  std::string command;
  /// Leaves out the project's own packages.
  std::string install;
  /// Fills the cache with wheels, and runs no other code. May be empty.
  std::string fetch;
  /// Prints the locked packages for pip. They then come from the user's mirror, where the manager would go to
  /// the addresses in its lockfile. May be empty.
  std::string print_locked;
  /// The project's own packages that it would install.
  std::vector<Folder> locals;
  Strings variables;
};

/// Nothing for a project that pip can install as well.
std::optional<Manager> choose_manager(const Project& project, const TestNeeds& needs);

/// With the root.
std::vector<Folder> workspace_members(const Folder& root);

}  // namespace sandbox::environment::python

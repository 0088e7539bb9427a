#pragma once

#include "project/environment/toolchains/folder.hpp"

namespace sandbox::environment::node {

/// How one of npm, pnpm, Yarn and Bun installs a project.
struct Manager {
  std::string program;
  /// What to install from npm. Empty for npm itself.
  std::string version;
  /// Another version will not do.
  bool is_pinned = false;
  /// Empty if the project has none.
  std::string lockfile;
  /// Installs the dependencies, and runs none of their scripts.
  std::string fetch;
  /// Runs those scripts.
  std::string build;
  /// Shell text that exits if there are none to run.
  std::string before_build;
  /// Links the programs of the workspace's packages, once they exist. May be empty.
  std::string link;
  /// The project's settings make it load code.
  bool runs_code = false;
  /// It installs a copy of a `file:` dependency, and no link.
  bool copies_folders = false;
  Strings variables;
};

Manager choose_manager(const Folder& root);

}  // namespace sandbox::environment::node

#pragma once

#include "project/environment/project_files.hpp"

// Guesses about free-form commands and the files that they use. A wrong one costs a build, or misses one.
namespace sandbox::environment {

/// It says what to install: a manifest, a lockfile, or a package manager's settings.
bool names_dependencies(const std::string& path);
/// The project's own code, as against what sets up its environment.
bool is_source_code(const std::string& path);

/// A path from the project's top, or nothing if `path` leads out of the project.
std::optional<std::string> project_path(const std::string& folder, const std::string& path);

struct CommandReach {
  /// The project's files that it names, and that those of them which are shell scripts name.
  std::set<std::string> files;
  /// Its own text and those scripts', without comments.
  std::string text;

  bool installs_dependencies() const;
  bool only_builds() const;
  bool only_installs_system_packages() const;
  bool uses_sudo() const;
};

/// `folder` is where the command runs, from the project's top.
CommandReach reach_of(const std::string& command, const std::string& folder, const ProjectFiles& files);

bool makes_users(const std::string& script);

}  // namespace sandbox::environment

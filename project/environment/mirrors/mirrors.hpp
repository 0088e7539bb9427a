#pragma once

#include "core/model/network.hpp"
#include "core/model/settings.hpp"

// The registries that the user has set up for the package managers of the server's machine. No file of a
// project is read here, or a project could have a token sent to a host of its choice.
namespace sandbox::environment {

struct Mirrors {
  /// For the server alone.
  std::vector<PackageRegistry> registries;
  /// The host's files of certificate authorities that those settings name.
  std::vector<std::string> authority_files;

  // These two point a sandbox's package managers at the registries. Neither holds a credential.

  /// `NAME=value`, with `$$` for a dollar sign.
  std::vector<std::string> variables;
  /// For `sh -e`, run once as the sandbox's user, to write what no variable can say. May be empty.
  std::string script;

  /// Sentences about settings that could not be used. They quote nothing.
  std::vector<std::string> warnings;
};

/// From `settings.environment`, and the files under `settings.home` and `system_root`. Never throws.
Mirrors read_mirrors(const Settings& settings, const std::string& system_root = "");

}  // namespace sandbox::environment

#pragma once

#include "project/environment/sources/draft.hpp"

// An engine's builder would escape the network policy, and Kubernetes has none. So a Dockerfile becomes steps
// that run in a sandbox of its FROM image.
namespace sandbox::environment {

/// Its paths are from the project's top.
struct DockerBuild {
  std::string dockerfile;
  /// Nothing to have it guessed.
  std::optional<std::string> context;
  std::map<std::string, std::string> arguments;
  /// Empty for the last stage.
  std::string target;
};

/// Leaves the draft with the last USER. Throws `BadDocument`.
void add_dockerfile(const DockerBuild& build, Draft& draft);

}  // namespace sandbox::environment

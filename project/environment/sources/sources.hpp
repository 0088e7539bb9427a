#pragma once

#include "core/policy/services.hpp"
#include "project/environment/recipe.hpp"

// The files in which a project describes its environment. Each function throws `BadDocument`.
namespace sandbox::environment {

inline constexpr const char* kConfigFile = ".sandbox-mcp.json";

// `workspace` is the workspace's absolute path in the sandbox.

Recipe from_config(const ProjectFiles& files, const std::string& workspace);
Recipe from_devcontainer(const std::string& path, const ProjectFiles& files, const std::string& workspace);
Recipe from_dockerfile(const std::string& path, const ProjectFiles& files, const std::string& workspace);

std::vector<ServiceWish> services_in_config(const ProjectFiles& files);

/// In its standard places.
std::optional<std::string> find_devcontainer(const ProjectFiles& files);

}  // namespace sandbox::environment

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/names.hpp"

// The toolchains and dependencies that were installed for a project.
namespace sandbox {

/// In a sandbox: for what an environment installs outside the workspace. Any user can write there.
inline constexpr const char* kEnvironmentFolder = "/var/tmp/environment";

inline constexpr const char* kAutoEnvironment = "auto";
inline constexpr const char* kNoEnvironment = "none";

enum class EnvironmentSource { none, config, devcontainer, dockerfile, manifests };
constexpr auto names_of(EnvironmentSource /*tag*/) {
  return std::array{"none", ".sandbox-mcp.json", "devcontainer", "dockerfile", "manifests"};
}

enum class EnvironmentStatus { none, ready, failed };
constexpr auto names_of(EnvironmentStatus /*tag*/) { return std::array{"none", "ready", "failed"}; }

struct Toolchain {
  std::string name;
  std::string version;
};

struct StepResult {
  std::string command;
  std::string job_id;
  std::optional<int> exit_code;
};

/// Something that tests load, and that no test command builds.
struct Rebuild {
  /// Shell text, for the top of the workspace.
  std::string command;
  /// A regular expression for the whole paths of its sources.
  std::string sources;
};

struct ProjectEnvironment {
  /// As the call's `environment` had it.
  std::string choice = kNoEnvironment;
  /// Whether the call named the image too.
  bool has_chosen_image = false;
  EnvironmentSource source = EnvironmentSource::none;
  EnvironmentStatus status = EnvironmentStatus::none;
  std::vector<Toolchain> toolchains;
  std::vector<StepResult> steps;
  bool cached = false;
  /// Sentences with the cause and the fix.
  std::optional<std::string> failure;
  /// `NAME=value`, in which `${NAME}` stands for a variable's value so far, and `$$` for a dollar sign.
  std::vector<std::string> variables;
  /// The digests of the files that it was built from, by path.
  std::map<std::string, std::string> inputs;
  /// What installs the dependencies again.
  std::vector<std::string> installs;
  std::vector<Rebuild> rebuilds;
  /// The cache's entry that holds it.
  std::optional<std::string> snapshot_id;
};

}  // namespace sandbox

#include "core/policy/on_host.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace sandbox {

Error needs_engine(const std::string& what, const Settings& settings) {
  const auto* way =
      settings.host.stands_in_for_engine
          ? "Ask the user to install Docker or Podman, and to start this server again"
      : settings.host.is_only_choice
          ? "Ask the user to start this server with an engine, and without SANDBOX_MCP_BACKEND=host"
          : "Name an image as base_image, or leave that out";
  return {ErrorCode::unsupported, fmt::format("{} needs a container engine. {}.", what, way)};
}

void check_place(const Experiment& experiment, const Settings& settings) {
  if (!experiment.is_on_host()) {
    if (!settings.host.is_only_choice || experiment.sandbox) return;
    throw needs_engine(fmt::format("The image '{}'", printable(abbreviate(experiment.base_image, 200))),
                       settings);
  }
  if (!settings.host.why_not_offered.empty()) {
    throw Error(ErrorCode::policy_violation, "base_image cannot be 'host': " + settings.host.why_not_offered,
                {{"field", "base_image"}, {"value", "host"}});
  }
  if (experiment.network_mode == NetworkMode::enabled) {
    throw Error(ErrorCode::unsupported,
                "A sandbox with no engine never shares this machine's network. Use network_mode restricted, "
                "which reaches any public host.");
  }
  if (experiment.wanted_user || settings.sandbox_user) throw needs_engine("Another user", settings);
  if (experiment.environment.choice != kAutoEnvironment && experiment.environment.choice != kNoEnvironment &&
      !experiment.environment.choice.ends_with("/.sandbox-mcp.json"))
    throw needs_engine("A Dockerfile or a devcontainer", settings);
}

}  // namespace sandbox

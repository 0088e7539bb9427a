#include "app/check.hpp"

#include "app/backends.hpp"
#include "app/parts.hpp"
#include "core/policy/runs.hpp"
#include "protocol/shapes/shapes.hpp"

namespace sandbox::app {
namespace {

using protocol::Json;

Json describe_runs(const Settings& settings) {
  const auto& runs = settings.runs;
  return {
      {"image", runs.image},
      {"builds_image", runs.builds_image},
      {"network", runs.network_mode == NetworkMode::enabled ? runs.network_name : name_of(runs.network_mode)},
      {"cap_add", runs.privileges.added},
      {"cap_drop", runs.privileges.dropped},
      {"no_new_privileges", runs.privileges.no_new_privileges},
      {"policy_fingerprint", policy_fingerprint(settings)},
      {"cpu_limit", runs.limits.cpu},
      {"memory_limit", format_byte_size(runs.limits.memory_bytes)},
      {"pids_limit", runs.limits.pids},
      {"timeout_seconds", runs.limits.timeout_seconds},
      {"ttl_seconds", choose_ttl(std::nullopt, settings).count()},
      {"denylist", runs.denylist},
      {"artifacts_dir", runs.artifacts_dir}};
}

}  // namespace

int run_check(const Configuration& configuration, int output) {
  const auto& settings = configuration.settings;
  const auto& http = configuration.http;
  Json report{{"docker_host", nullptr},
              {"state_dir", settings.state_dir},
              {"database", store::StateDirectory::database_in(settings.state_dir)},
              {"defaults", protocol::defaults_shape().shape().render(settings)},
              {"image_allowlist", settings.allow_any_image ? Json("ANY (allow_any_image=true)")
                                                           : Json(settings.allowed_image_prefixes)},
              {"profile", name_of(settings.profile)},
              {"tools", name_of(settings.tools)},
              {"transport", name_of(configuration.transport)},
              {"http",
               {{"host", http.host},
                {"port", http.port},
                {"path", settings.mcp_path},
                {"has_token", http.auth_token.has_value()}}},
              {"runs", describe_runs(settings)}};
  try {
    if (const auto host = expected_host(settings)) report["docker_host"] = *host;
    const auto health = Parts(settings).backend->health();
    report["docker"] = protocol::health_shape().shape().render(health);
    report["docker_host"] = health.docker_host.value_or("");
    report["ok"] = true;
  } catch (const Error& error) {
    report["ok"] = false;
    report["error"] = {
        {"code", name_of(error.code)}, {"message", error.message}, {"details", protocol::details_of(error)}};
  }
  log::drain();
  return write_all(output, protocol::dump(report, 2) + "\n", IfFull::wait) && report.at("ok") == true ? 0 : 1;
}

}  // namespace sandbox::app

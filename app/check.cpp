#include "app/check.hpp"

#include "app/parts.hpp"
#include "docker/endpoints.hpp"
#include "protocol/shapes.hpp"

namespace sandbox::app {

int run_check(const Settings& settings, int output) {
  using protocol::Json;
  Json report{{"docker_host", nullptr},
              {"state_dir", settings.state_dir},
              {"database", store::StateDirectory::database_in(settings.state_dir)},
              {"defaults", protocol::defaults_shape().shape().render(settings)},
              {"image_allowlist", settings.allow_any_image ? Json("ANY (allow_any_image=true)")
                                                           : Json(settings.allowed_image_prefixes)}};
  try {
    const auto hosts = docker::candidate_hosts(settings);
    if (hosts.size() == 1) report["docker_host"] = hosts.front();
    const auto health = Parts(settings).backend->health();
    report["docker"] = protocol::health_shape().shape().render(health);
    report["docker_host"] = health.docker_host.value_or("");
    report["ok"] = true;
  } catch (const Error& error) {
    report["ok"] = false;
    report["error"] = {
        {"code", name_of(error.code)}, {"message", error.message}, {"details", protocol::details_of(error)}};
  }
  return write_all(output, protocol::dump(report, 2) + "\n") && report.at("ok") == true ? 0 : 1;
}

}  // namespace sandbox::app

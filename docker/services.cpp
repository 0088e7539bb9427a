#include "docker/services.hpp"

#include "core/base/url.hpp"
#include "docker/hardening.hpp"
#include "docker/labels.hpp"

namespace sandbox::docker {

void check_services_can_run(Engine& engine) {
  if (!uses_gvisor(engine.settings(), engine.found()->info)) return;
  throw Error(
      ErrorCode::unsupported,
      "Under gVisor two containers cannot share a loopback. Install the program in the sandbox, and start "
      "it with keep_running.");
}

void label_volumes(Engine& engine, const SandboxRef& ref, const Json& image, Json& request) {
  const auto volumes = field(image, "/Config/Volumes", Json::object());
  for (const auto& [path, unused] : volumes.items()) {
    request["HostConfig"]["Mounts"].push_back(
        {{"Type", "volume"},
         {"Target", path},
         {"VolumeOptions", {{"Labels", owner_labels(ref, engine.instance())}}}});
  }
}

void await_end_of_earlier_run(Engine& engine, const SandboxRef& ref) {
  const auto state_of = [&](const std::string& id) {
    const auto response = engine.send("GET", "/containers/" + url_encode(id) + "/json");
    return field<Json>(expect_if_found(response, "inspect the container").value_or(Json()), "/State");
  };
  const auto own = state_of(ref.sandbox.value().container_id);
  if (!field<bool>(own, "/Running") ||
      text_at(own, "/StartedAt") > text_at(state_of(ref.beside), "/StartedAt"))
    return;
  engine.send_patiently("POST", container_path(ref) + "/stop?t=15");
}

}  // namespace sandbox::docker

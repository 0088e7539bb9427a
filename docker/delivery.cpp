#include "docker/delivery.hpp"

#include <fmt/format.h>

#include "core/log.hpp"
#include "core/paths.hpp"
#include "docker/archive.hpp"
#include "docker/containers.hpp"
#include "docker/labels.hpp"

namespace sandbox::docker {
namespace {

void upload_archive(Engine& engine, const std::string& container_id, std::string_view folder,
                    std::string tar) {
  auto upload = engine.request("PUT", fmt::format("/containers/{}/archive?path={}", url_encode(container_id),
                                                  url_encode(std::string(folder))));
  upload.body = std::move(tar);
  upload.content_type = "application/x-tar";
  expect(engine.send(std::move(upload)), "copy the guest into the container");
}

/// One that stays goes with its experiment.
void dismiss_courier(Engine& engine, const std::string& id, const std::string& volume) try {
  remove_object(engine, {.id = id});
  // Refused while the sandbox is there. If that went meanwhile, nothing else would remove its volume.
  engine.send("DELETE", "/volumes/" + url_encode(volume));
} catch (const Error& error) {
  log::warning("courier_not_removed", {{"engine_id", id}, {"reason", error.message}});
}

/// A courier has none of the sandbox's bind mounts. It is not confined either, so it must be unable to start.
std::string create_courier(Engine& engine, const std::string& image, const std::string& volume,
                           const Json& labels) {
  const Json mount{{"Type", "volume"}, {"Source", volume}, {"Target", parent_of(kGuestPath)}};
  const Json request{{"Image", image},
                     {"Labels", labels},
                     {"Entrypoint", {"/dev/null"}},
                     {"HostConfig", {{"NetworkMode", "none"}, {"Mounts", Json::array({mount})}}}};
  return field<std::string>(
      expect(engine.send("POST", "/containers/create", request), "create a container to bring the guest"),
      "/Id");
}

}  // namespace

void deliver_guest(Engine& engine, const Experiment& experiment, const std::string& instance,
                   std::string_view program) {
  const auto folder = parent_of(kGuestPath);
  const auto container =
      experiment.is_bind_mounted()
          ? expect(engine.send("GET", container_path(experiment) + "/json"), "inspect the container")
          : Json::object();
  for (const auto& mount : field(container, "/Mounts", Json::array())) {
    if (field<std::string>(mount, "/Destination") != folder) continue;
    const auto volume = field<std::string>(mount, "/Name");
    const auto courier = create_courier(engine, field<std::string>(container, "/Image"), volume,
                                        courier_labels(experiment, instance));
    try {
      upload_archive(engine, courier, folder,
                     archive_of(std::string(base_name(kGuestPath)).c_str(), program));
    } catch (const Error&) {
      dismiss_courier(engine, courier, volume);
      throw;
    }
    return dismiss_courier(engine, courier, volume);
  }
  upload_archive(engine, experiment.sandbox->container_id, "/", archive_of(&kGuestPath[1], program));
}

}  // namespace sandbox::docker

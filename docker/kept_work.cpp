#include "docker/kept_work.hpp"

#include <algorithm>

#include "docker/containers.hpp"
#include "docker/delivery.hpp"
#include "docker/images.hpp"
#include "docker/labels.hpp"
#include "guest/shared/messages.hpp"

namespace sandbox::docker {
namespace {

/// A proxy in front of the engine may forbid them.
bool offers_no_volumes(const net::HttpResponse& response) {
  return response.status == kNotFound || response.status == kForbidden;
}

Json work_mount(const SandboxRef& ref, bool is_read_only) {
  return {{"Type", "volume"},
          {"Source", work_volume_name(ref)},
          {"Target", wire::kKeptFolder},
          {"ReadOnly", is_read_only}};
}

/// Any image would do, and a prune may have taken the sandbox's own along.
std::string image_for_reader(Engine& engine, const SandboxRef& ref) {
  if (inspect_image(engine, ref.sandbox->image_id)) return ref.sandbox->image_id;
  if (inspect_image(engine, ref.base_image)) return ref.base_image;
  const auto& image = engine.settings().default_base_image;
  if (!inspect_image(engine, image)) pull_image(engine, image, [](const Progress& /*made*/) {});
  return image;
}

/// With none of the experiment's network, user or files. It stops by itself if this server dies.
SandboxRef reader_for(Engine& engine, const SandboxRef& ref) {
  auto limits = ref.limits;
  // It holds the list of all the workspace's files.
  limits.memory_bytes = std::max(limits.memory_bytes, 512 * kMiB);
  return {.experiment_id = ref.experiment_id,
          .sandbox = Sandbox{.engine = ref.sandbox->engine, .network = "none"},
          .project_name = ref.project_name,
          .base_image = image_for_reader(engine, ref),
          .limits = limits,
          .idle_limit = std::chrono::minutes(2),
          .workspace_path = wire::kKeptFolder};
}

}  // namespace

std::string work_volume_name(const SandboxRef& ref) { return kVolumePrefix + ("work-" + ref.experiment_id); }

void add_work_volume(Engine& engine, const SandboxRef& ref, Json& request,
                     std::vector<std::string>& warnings) {
  if (!ref.keeps_work) return;
  const auto response = create_volume(engine, ref, work_volume_name(ref));
  if (offers_no_volumes(response)) {
    warnings.emplace_back(
        "The engine allows no volume, so if this sandbox is pruned, work that no server has saved goes with "
        "it. Let its proxy pass /volumes.");
    return;
  }
  expect(response, "create the volume for unsaved work");
  request["HostConfig"]["Mounts"].push_back(work_mount(ref, false));
}

void read_work_volume(Engine& engine, const SandboxRef& ref,
                      const std::function<void(const KeptWork&)>& read) {
  const auto volume = engine.send("GET", "/volumes/" + work_volume_name(ref));
  if (offers_no_volumes(volume)) return;
  expect(volume, "inspect the volume");
  auto reader = reader_for(engine, ref);
  auto request =
      container_request({.ref = reader}, engine.settings(), engine.instance(), engine.found()->info);
  request["Labels"] = courier_labels(reader, engine.instance());
  request["HostConfig"]["Mounts"].push_back(work_mount(ref, true));
  const Courier container(engine, request, "create a container to read the kept work");
  reader.sandbox->container_id = container.id();
  deliver_guest(engine, reader);
  start_container(engine, reader);
  const auto guest = open_channel(engine, reader);
  if (const auto kept = guest->kept_work()) read(*kept);
}

}  // namespace sandbox::docker

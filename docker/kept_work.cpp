#include "docker/kept_work.hpp"

#include "docker/containers.hpp"
#include "docker/delivery.hpp"
#include "docker/labels.hpp"
#include "docker/volume_reader.hpp"
#include "guest/shared/messages.hpp"

namespace sandbox::docker {
namespace {

/// A proxy in front of the engine may forbid them.
bool offers_no_volumes(const net::HttpResponse& response) {
  return response.status == kNotFound || response.status == kForbidden;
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
  request["HostConfig"]["Mounts"].push_back({{"Type", "volume"},
                                             {"Source", work_volume_name(ref)},
                                             {"Target", wire::kKeptFolder},
                                             {"ReadOnly", false}});
}

void read_work_volume(Engine& engine, const SandboxRef& ref,
                      const std::function<void(const KeptWork&)>& read) {
  const auto volume = engine.send("GET", "/volumes/" + work_volume_name(ref));
  if (offers_no_volumes(volume)) return;
  expect(volume, "inspect the volume");
  const VolumeReader reader(engine, ref, VolumeReader::By::name, work_volume_name(ref));
  const auto guest = open_channel(engine, reader.ref());
  if (const auto kept = guest->kept_work()) read(*kept);
}

}  // namespace sandbox::docker

#include "docker/disk_use.hpp"

#include <set>

#include "docker/kept_work.hpp"

namespace sandbox::docker {
namespace {

std::optional<std::int64_t> measure_volumes(Engine& engine, const SandboxRef& ref,
                                            const Json& container) try {
  std::set<std::string> names;
  for (const auto& mount : field(container, "/Mounts", Json::array())) {
    if (field<std::string>(mount, "/Type") == "volume") names.insert(field<std::string>(mount, "/Name"));
  }
  if (names.empty()) return 0;
  if (names == std::set{work_volume_name(ref)}) return measure_work_volume(engine, ref);
  // The engine measures all its volumes or none, and an old one for only one caller at a time.
  const auto response = engine.send_patiently("GET", "/system/df?type=volume");
  if (!response.succeeded()) return std::nullopt;
  std::int64_t bytes = 0;
  for (const auto& volume : field(parse_json(response.body), "/Volumes", Json::array())) {
    if (!names.contains(field<std::string>(volume, "/Name"))) continue;
    const auto size = field<std::int64_t>(volume, "/UsageData/Size", -1);
    if (size < 0) return std::nullopt;
    bytes += size;
  }
  return bytes;
} catch (const Error&) {
  // Others' volumes may make it time out, which must not stop the sandbox's own files from being judged.
  return std::nullopt;
}

}  // namespace

std::optional<DiskUse> measure_disk(Engine& engine, const SandboxRef& ref, bool with_volumes) {
  const auto response = engine.send_patiently("GET", container_path(ref) + "/json?size=1");
  if (response.status == kNotFound) return std::nullopt;
  const auto container = expect(response, "measure the sandbox");
  if (!field<bool>(container, "/State/Running")) return std::nullopt;
  const auto bytes = field<std::int64_t>(container, "/SizeRw");
  // As when a file goes while the engine counts.
  if (bytes < 0) throw Error(ErrorCode::sandbox_backend_error, "Docker could not measure the sandbox.");
  return DiskUse{bytes, with_volumes ? measure_volumes(engine, ref, container) : std::nullopt};
}

}  // namespace sandbox::docker

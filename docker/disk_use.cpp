#include "docker/disk_use.hpp"

#include <algorithm>
#include <set>

#include "docker/kept_work.hpp"
#include "guest/shared/messages.hpp"

namespace sandbox::docker {
namespace {

/// Nothing if the engine could not tell.
std::optional<std::int64_t> measure_work_volume(Engine& engine, const SandboxRef& ref) {
  // The engine's own count takes in every volume of the machine. This one is nearly always empty, so its
  // archive is quick, and the archive's headers are no use of the disk.
  constexpr std::int64_t kHeaderBytes = 16 * kKiB;
  struct Enough {};
  std::int64_t bytes = 0;
  const auto count = [&](std::string_view part) {
    bytes += std::ssize(part);
    if (bytes > 2 * engine.settings().max_disk_bytes) throw Enough{};
  };
  try {
    if (!engine.download(archive_path(ref, wire::kKeptFolder), engine.timeout(), count).succeeded())
      return std::nullopt;
  } catch (const Enough&) {
    return bytes;
  }
  return std::max<std::int64_t>(bytes - kHeaderBytes, 0);
}

std::optional<std::int64_t> measure_volumes(Engine& engine, const SandboxRef& ref,
                                            const Json& container) try {
  std::set<std::string> names;
  for (const auto& mount : list_at(container, "/Mounts")) {
    if (text_at(mount, "/Type") == "volume") names.insert(text_at(mount, "/Name"));
  }
  if (names.empty()) return 0;
  if (names == std::set{work_volume_name(ref)}) return measure_work_volume(engine, ref);
  // The engine measures all its volumes or none, and an old one for only one caller at a time.
  const auto response = engine.send_patiently("GET", "/system/df?type=volume");
  if (!response.succeeded()) return std::nullopt;
  std::int64_t bytes = 0;
  for (const auto& volume : list_at(parse_json(response.body), "/Volumes")) {
    if (!names.contains(text_at(volume, "/Name"))) continue;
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
  const auto container = expect_if_found(response, "measure the sandbox").value_or(Json());
  if (!field<bool>(container, "/State/Running")) return std::nullopt;
  const auto bytes = field<std::int64_t>(container, "/SizeRw");
  // As when a file goes while the engine counts.
  if (bytes < 0) throw net::backend_error("Docker could not measure the sandbox.");
  return DiskUse{bytes, with_volumes ? measure_volumes(engine, ref, container) : std::nullopt};
}

}  // namespace sandbox::docker

#include "docker/podman.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

namespace sandbox::docker {

void require_podman(std::array<int, 3> oldest, const Engine::Found& engine, std::string_view copies) {
  const auto& version = engine.health.server_version;
  int major = 0;
  int minor = 0;
  int patch = 0;
  if (!engine.is_podman || !RE2::PartialMatch(version, R"(^(\d+)\.(\d+)\.(\d+))", &major, &minor, &patch) ||
      std::array{major, minor, patch} >= oldest) {
    return;
  }
  throw Error(ErrorCode::unsupported,
              fmt::format("{} need Podman {} or later, and this is {}. Use replay_experiment, or ask the "
                          "user to upgrade Podman.",
                          copies, fmt::join(oldest, "."), abbreviate(version, 40)),
              {{"reason", "Podman is too old"}});
}

bool names_podman(const Json& version) {
  return std::ranges::any_of(list_at(version, "/Components"), [](const Json& component) {
    return text_at(component, "/Name").starts_with("Podman");
  });
}

void correct_cgroup_facts(Json& info, const Json& libpod_info) {
  const auto controllers =
      field<std::vector<std::string>>(libpod_info, "/host/cgroupControllers", {"cpu", "memory", "pids"});
  for (const auto& [fact, controller] : {std::pair{"CpuCfsQuota", "cpu"},
                                         {"MemoryLimit", "memory"},
                                         {"SwapLimit", "memory"},
                                         {"PidsLimit", "pids"}}) {
    info[fact] = std::ranges::count(controllers, controller) > 0;
  }
}

}  // namespace sandbox::docker

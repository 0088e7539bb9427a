#include "backends/host/cgroup.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/paths.hpp"

namespace sandbox::host {
namespace {

constexpr std::string_view kCgroups = "/sys/fs/cgroup";

bool divides(const std::string& cgroup, const std::string& controller) {
  std::ifstream list(cgroup + "/cgroup.subtree_control");
  return std::find(std::istream_iterator<std::string>(list), {}, controller) !=
         std::istream_iterator<std::string>();
}

/// Root may write to any, but those are the init system's.
std::string find_delegated() {
  std::ifstream own("/proc/self/cgroup");
  std::string line;
  if (::geteuid() == 0 || !std::getline(own, line) || !line.starts_with("0::/")) return "";
  std::string nearest;
  for (auto cgroup = normalise_path(std::string(kCgroups) + line.substr(3)); is_within(cgroup, kCgroups);
       cgroup = parent_of(cgroup)) {
    if (::access((cgroup + "/cgroup.procs").c_str(), W_OK) != 0 || !divides(cgroup, "memory") ||
        !divides(cgroup, "pids"))
      continue;
    // A user's systemd divides processor time only at the top of its tree.
    if (divides(cgroup, "cpu")) return cgroup;
    if (nearest.empty()) nearest = cgroup;
  }
  return nearest;
}

}  // namespace

Cgroup make_cgroup(const std::string& experiment_id, const Limits& limits) {
  constexpr std::int64_t kPeriodUs = 100'000;
  const auto parent = find_delegated();
  const auto path = parent + "/sandbox-mcp-" + experiment_id;
  if (parent.empty() || (::mkdir(path.c_str(), 0755) != 0 && errno != EEXIST)) return {};
  const auto set = [&](const char* name, const auto& value) {
    return static_cast<bool>(std::ofstream(join_path(path, name), std::ios::in | std::ios::out)
                             << value << std::flush);
  };
  if (!set("memory.max", limits.memory_bytes) || !set("pids.max", limits.pids)) {
    ::rmdir(path.c_str());
    return {};
  }
  set("memory.swap.max", 0);
  return {path, set("cpu.max", fmt::format("{} {}", std::llround(limits.cpu * kPeriodUs), kPeriodUs))};
}

Strings weaker_limits(const Cgroup& cgroup) {
  if (cgroup.limits_cpu) return {};
  if (!cgroup.path.empty())
    return {
        "The cpu controller is not delegated to this user, so cpu_limit only sets how many cores commands "
        "see."};
  return {
      "No cgroup is delegated to this user, so limits are weaker than in a container: memory is measured "
      "many times a second and may overshoot for that long, and cpu_limit only sets how many cores commands "
      "see."};
}

}  // namespace sandbox::host

#include "core/backend/confinement.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/policy/runs.hpp"

namespace sandbox {

GuestProgram guest_for(const GuestPrograms& guests, std::string_view os, std::string_view architecture) {
  std::vector<std::string> served;
  for (const auto& guest : guests) {
    if (os == "linux" && guest.architecture == architecture) return guest;
    served.push_back(fmt::format("linux/{}", guest.architecture));
  }
  throw Error(
      ErrorCode::unsupported,
      fmt::format("The engine runs {}/{}, and this build serves {}. Use a build or an engine that matches.",
                  os, architecture, join(served, " and ")));
}

Grant grant_for(const SandboxRef& ref, const Settings& settings) {
  if (!ref.identifier) return {{.added = settings.capabilities}};
  Grant grant{settings.runs.privileges};
  auto& added = grant.privileges.added;
  auto& dropped = grant.privileges.dropped;
  const auto lists = [](const auto& names, const char* name) { return std::ranges::count(names, name) > 0; };
  const auto lend_if_missing = [&](const char* name) {
    // As the engine reads the two lists. Its default set has every one that is asked about here.
    const bool is_held = lists(added, "ALL")
                             ? !lists(dropped, name)
                             : lists(added, name) || (!lists(dropped, "ALL") && !lists(dropped, name));
    if (is_held) return;
    std::erase(dropped, name);
    added.emplace_back(name);
    grant.lent.emplace_back(name);
  };
  for (const char* name : {"CHOWN", "DAC_OVERRIDE", "FOWNER", "SETUID", "SETGID", "KILL"})
    lend_if_missing(name);
  // It takes this one to withhold the others.
  if (!grant.lent.empty()) lend_if_missing("SETPCAP");
  return grant;
}

std::int64_t tmp_bytes(const Limits& limits, const Settings& settings) {
  return std::min(settings.tmpfs_size_mb * kMiB, limits.memory_bytes / 4);
}

std::int64_t shm_bytes(const Limits& limits) { return std::min(256 * kMiB, limits.memory_bytes / 8); }

std::string user_for(const SandboxRef& ref, const Settings& settings, const std::string& image_user) {
  if (ref.identifier) return named_sandbox_user(settings);
  return settings.sandbox_user.value_or(ref.wanted_user.value_or(image_user));
}

}  // namespace sandbox

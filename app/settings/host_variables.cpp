#include "app/settings/host_variables.hpp"

#include <unistd.h>

#include "backends/host/bubblewrap.hpp"
#include "docker/endpoints.hpp"

namespace sandbox::app {
namespace {

#ifdef __linux__
constexpr bool kIsLinux = true;
#else
constexpr bool kIsLinux = false;
#endif

std::string why_not_offered(bool is_allowed, bool is_named, bool is_reachable) {
  if (!kIsLinux) return "sandboxes with no engine need Linux. Name an image.";
  if (!is_allowed) return "SANDBOX_MCP_ALLOW_HOST_BACKEND forbids sandboxes with no engine. Name an image.";
  if (is_named || (!is_reachable && ::geteuid() != 0)) return "";
  return std::string("a server that ") + (is_reachable ? "listens beyond the loopback" : "runs as root") +
         " makes such sandboxes only with SANDBOX_MCP_BACKEND=host. Name an image.";
}

}  // namespace

void read_host_backend(Variables& variables, bool is_reachable, Settings& settings) {
  auto& host = settings.host;
  bool is_allowed = true;
  variables.read("ALLOW_HOST_BACKEND", is_allowed);
  variables.read("HOST_READ_PATHS", host.read_paths);
  for (auto& path : host.read_paths) path = variables.resolve("HOST_READ_PATHS", path, settings.home);

  const bool is_named = settings.backend_name == kHostImage;
  if (is_named && !is_allowed)
    throw variables.invalid("BACKEND",
                            "docker or kubernetes, since SANDBOX_MCP_ALLOW_HOST_BACKEND forbids host");
  host.why_not_offered = why_not_offered(is_allowed, is_named, is_reachable);
  const bool has_chosen = variables.text("BACKEND") || variables.text("DEFAULT_BASE_IMAGE") ||
                          settings.profile == Profile::sandboxd;
  if constexpr (kIsLinux) {
    host.stands_in_for_engine = host.why_not_offered.empty() && !has_chosen &&
                                !docker::has_trace_of_engine(settings) &&
                                host::is_bubblewrap_installed(settings);
  }
  host.is_only_choice = is_named || host.stands_in_for_engine;
  if (!host.is_only_choice) return;
  settings.backend_name = kHostImage;
  if (settings.runs.image == settings.default_base_image) settings.runs.image = kHostImage;
  settings.default_base_image = kHostImage;
}

}  // namespace sandbox::app

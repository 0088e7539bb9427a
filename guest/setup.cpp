#include "guest/setup.hpp"

#include <array>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

bool write_file(const std::string& path, int flags, mode_t mode, std::string_view bytes) {
  const Descriptor file(::open(path.c_str(), flags | O_WRONLY | O_CREAT | O_CLOEXEC, mode));
  return file && write_all(file.get(), bytes);
}

/// The engine cannot see such files, so a stop would lose them, and a fork would be empty.
void refuse_private_overlay(const std::string& workspace) {
  struct statfs system{};
  if (::statfs(workspace.c_str(), &system) != 0 || system.f_type != OVERLAYFS_SUPER_MAGIC || !is_gvisor())
    return;
  throw Refusal(
      "gVisor keeps the workspace in an overlay of its own, which is lost when the sandbox stops. Ask the "
      "user to add --overlay2=none to runsc's arguments in the engine's settings");
}

/// The values are kept nowhere else, so a restarted guest must find them here.
std::vector<std::string> remember(const std::vector<std::string>& variables) {
  const auto path = std::string(wire::kPrivateFolder) + "/environment";
  if (variables.empty()) {
    const auto saved = read_small_file(path);
    return saved.empty() ? variables : wire::decode<std::vector<std::string>>(saved);
  }
  if (!write_file(path, O_TRUNC, 0600, wire::encode(variables)))
    refuse_with_errno("cannot keep the variables");
  return variables;
}

/// Node 22 warns at each start that its support for proxies is experimental. The flag that drops one warning
/// would keep an older Node from starting, so a preloaded script drops it.
void quieten_node(Variables& environment) {
  constexpr const char* kPath = "/.sandbox-mcp/quiet-proxy.cjs";
  constexpr std::string_view kScript = R"js(process.listeners('warning').forEach(function (listener) {
  process.removeListener('warning', listener).on('warning', function (warning) {
    if (!warning || warning.code !== 'UNDICI-EHPA') listener.apply(this, arguments);
  });
});
)js";
  if (!write_file(kPath, O_TRUNC | O_NOFOLLOW | O_NONBLOCK, 0644, kScript)) return;
  auto& options = environment["NODE_OPTIONS"];
  options = std::string("--require ") + kPath + (options.empty() ? "" : " " + options);
}

/// Over whatever the image or the request has set, since no other proxy is in reach.
void point_at_proxy(Variables& environment, const std::string& no_proxy) {
  for (const char* name :
       {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"}) {
    environment[name] = "http://127.0.0.1:" + std::to_string(wire::kProxyPort);
  }
  environment["no_proxy"] = environment["NO_PROXY"] = no_proxy;
  environment.erase("all_proxy");
  environment.erase("ALL_PROXY");
  environment["NODE_USE_ENV_PROXY"] = "1";
  quieten_node(environment);
}

}  // namespace

void set_variable(Variables& variables, std::string_view variable) {
  const auto equals = variable.find('=');
  if (equals != std::string_view::npos)
    variables[std::string(variable.substr(0, equals))] = variable.substr(equals + 1);
}

Setup::Setup(const wire::Hello& hello, wire::Share share)
    : workspace(hello.workspace, usable_account(hello.user)), idle_limit(hello.idle_ms), cores(share.cores) {
  if (!hello.artifacts.empty()) artifacts.emplace(hello.artifacts, workspace.owner());
  for (const auto& variable : hello.default_environment) set_variable(environment, variable);
  for (char** variable = environ; *variable != nullptr; ++variable) set_variable(environment, *variable);
  if (environment.contains("PATH")) image_path = environment["PATH"];
  // The engine chose HOME for the guest, unless the image names one.
  if (environment["HOME"].empty() || environment["HOME"] == find_account("").home) {
    environment.erase("HOME");
  }
  refuse_private_overlay(hello.workspace);
  passed_variables = remember(hello.environment);
  for (const auto& variable : passed_variables) set_variable(environment, variable);
  if (hello.has_proxy) point_at_proxy(environment, hello.no_proxy);
}

const Workspace& Setup::tree(wire::Tree which) const {
  if (which == wire::Tree::workspace) return workspace;
  if (!artifacts) throw Refusal("it has no folder for artifacts");
  return *artifacts;
}

void repair_root() {
  if (::mkdir("/tmp", 0700) == 0) ::chmod("/tmp", 01777);
  if (::access("/dev/null", F_OK) != 0) {
    const Descriptor stand_in(::open("/dev/null", O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (stand_in) ::fchmod(stand_in.get(), 0666);
  }
  struct stat hosts{};
  if (::stat("/etc/hosts", &hosts) == 0 && hosts.st_size > 0) return;
  std::array<char, 256> hostname{};
  ::gethostname(hostname.data(), hostname.size() - 1);
  write_file("/etc/hosts", O_NONBLOCK, 0644,
             "127.0.0.1\tlocalhost " + std::string(hostname.data()) + "\n::1\tlocalhost\n");
}

}  // namespace sandbox::guest

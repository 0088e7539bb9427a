#include "guest/setup.hpp"

#include <algorithm>
#include <array>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "guest/system.hpp"
#include "guest/trust.hpp"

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

}  // namespace

Setup::Setup(const wire::Hello& hello, wire::Share share, const wire::Network& first_network)
    : workspace(hello.workspace, usable_account(hello.user)), idle_limit(hello.idle_ms), cores(share.cores) {
  if (!hello.artifacts.empty()) artifacts.emplace(hello.artifacts, workspace.owner());
  for (const auto& variable : hello.default_environment) {
    // The hello repeats the network's for older guests.
    if (std::ranges::count(first_network.default_environment, variable) == 0)
      set_variable(image_variables, variable);
  }
  for (char** variable = environ; *variable != nullptr; ++variable) set_variable(image_variables, *variable);
  // The engine chose HOME for the guest, unless the image names one.
  if (image_variables["HOME"].empty() || image_variables["HOME"] == find_account("").home) {
    image_variables.erase("HOME");
  }
  refuse_private_overlay(hello.workspace);
  pass(hello.environment);
  remove_trust_files();
  network.configure(first_network);
}

void Setup::pass(const std::vector<std::string>& variables) { passed_variables = remember(variables); }

const Workspace& Setup::tree(wire::Tree which) const {
  if (which == wire::Tree::workspace) return workspace;
  if (which == wire::Tree::root) return root;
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

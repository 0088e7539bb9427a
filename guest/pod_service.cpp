#include "guest/pod_service.hpp"

#include <array>
#include <climits>
#include <csignal>

#include <sys/stat.h>

#include "guest/doorway.hpp"
#include "guest/roles.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

/// A kubelet pauses for up to five minutes before it starts a container again.
bool await_sandbox() {
  for (const auto deadline = Clock::now() + std::chrono::minutes(6); Clock::now() < deadline;
       ::usleep(50'000)) {
    if (hold_on_to_sandbox()) return true;
  }
  return false;
}

}  // namespace

void run_pod_service(std::chrono::milliseconds patience) {
  if (::mkdir((std::string(wire::kPrivateFolder) + "/started").c_str(), 0700) != 0) return;
  while (await_sandbox() && run_init(patience) == Ending::idle) ::kill(-1, SIGKILL);
}

void make_gate() {
  if (::mkfifo(wire::kGatePath, 0644) != 0 && errno != EEXIST) refuse_with_errno("cannot make a pipe");
}

void describe_entrypoint() {
  std::array<char, PATH_MAX> folder{};
  if (::getcwd(folder.data(), folder.size()) == nullptr) refuse_with_errno("cannot tell the folder");
  write_all(STDOUT_FILENO, std::to_string(::getuid()) + ":" + std::to_string(::getgid()) + '\0' +
                               folder.data() + '\0' + read_small_file("/proc/1/cmdline"));
}

}  // namespace sandbox::guest

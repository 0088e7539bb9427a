#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string_view>

#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest/capabilities.hpp"
#include "guest/changed_files.hpp"
#include "guest/fence.hpp"
#include "guest/keeper.hpp"
#include "guest/loopback_only.hpp"
#include "guest/neighbours.hpp"
#include "guest/on_host.hpp"
#include "guest/pod_service.hpp"
#include "guest/roles.hpp"
#include "guest/shared/messages.hpp"
#include "guest/shared/witness.hpp"

namespace sandbox::guest {
namespace {

using Words = std::span<char* const>;

int serve_container(Words words) {
  const bool sets_flag = !words.empty() && std::string_view(words[0]) == wire::kNoNewPrivileges;
  if (sets_flag && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return 1;
  withhold_capabilities(words.subspan(sets_flag ? 1 : 0));
  if (is_beside_sandbox()) keep_to_loopback();
  // A server that has not said hello by then has died.
  return run_init(std::chrono::minutes(2)) == Ending::idle ? wire::kIdleExitCode : 0;
}

/// A kubelet starts it again after any code but 0, also while no server is there. After 0 the files go.
int serve_pod(Words words) {
  withhold_capabilities(words.subspan(1));
  const std::chrono::milliseconds patience(std::atol(words[0]));
  if (!is_beside_sandbox()) return run_init(patience) == Ending::idle ? 0 : 128 + SIGTERM;
  keep_to_loopback();
  run_pod_service(patience);
  return 0;
}

int serve_on_host(Words words) {
  confine_on_host(std::atol(words[0]));
  return run_init(std::chrono::minutes(2)) == Ending::idle ? wire::kIdleExitCode : 0;
}

/// Gives false for a role that it does not know.
bool run_errand(std::string_view role, Words words) {
  if (role == "witness") {
    run_witness();
  } else if (role == "reach" && words.size() == 1) {
    std::puts(try_witness(words[0]));
  } else if (role == "network") {
    describe_network();
  } else if (role == "fence") {
    raise_fence({words.begin(), words.end()});
  } else if (role == "relay") {
    run_relay();
  } else if (role == "probe" && words.size() == 2) {
    run_probe(words[0], std::atol(words[1]));
  } else if (role == "keep" && words.size() > 4) {
    run_keeper(words);
  } else if (role == "overlay" && words.size() > 1) {
    mount_overlays(words);
  } else if (role == "gate") {
    make_gate();
  } else if (role == "wait") {
    ::pause();
  } else if (role == "entrypoint") {
    describe_entrypoint();
  } else if (role == "pack") {
    pack_changed_files();
  } else if (role == "unpack") {
    unpack_changed_files();
  } else {
    return false;
  }
  return true;
}

}  // namespace
}  // namespace sandbox::guest

int main(int argc, char** argv) try {
  using namespace sandbox::guest;
  const std::string_view role = argc >= 2 ? argv[1] : "";
  if (argc >= 3 && std::string_view(argv[argc - 1]) == sandbox::wire::kBesideSandbox) {
    note_beside_sandbox();
    --argc;
  }
  const Words words(argv + std::min(argc, 2), argv + argc);
  if (role == "init" && ::getpid() == 1) return serve_container(words);
  if (role == "pod" && !words.empty() && ::getpid() == 1) return serve_pod(words);
  if (role == "host" && words.size() == 1 && ::getpid() == 1) return serve_on_host(words);
  struct stat file{};
  // For a script that has copied it through a stream, which may have ended early.
  if (role == "size") return ::stat(argv[0], &file) == 0 && std::printf("%ld\n", file.st_size) > 0 ? 0 : 1;
  if (role == "owner" && words.size() == 1) {
    const bool is_told =
        ::stat(words[0], &file) == 0 && std::printf("%u %u %u\n", file.st_uid, file.st_gid, file.st_mode) > 0;
    return is_told ? 0 : 1;
  }
  if (run_errand(role, words)) return 0;
  std::fputs("This program is part of sandbox-mcp, which starts it inside each sandbox.\n", stderr);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sandbox-mcp guest: %s\n", error.what());
  return 1;
}

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string_view>

#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest/capabilities.hpp"
#include "guest/fence.hpp"
#include "guest/neighbours.hpp"
#include "guest/roles.hpp"
#include "guest/shared/messages.hpp"
#include "guest/shared/witness.hpp"

int main(int argc, char** argv) try {
  using namespace sandbox::guest;
  const std::string_view role = argc >= 2 ? argv[1] : "";
  if (argc >= 3 && std::string_view(argv[argc - 1]) == sandbox::wire::kBesideSandbox) {
    note_beside_sandbox();
    --argc;
  }
  if (role == "init" && ::getpid() == 1) {
    const bool sets_flag = argc >= 3 && std::string_view(argv[2]) == sandbox::wire::kNoNewPrivileges;
    if (sets_flag && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return 1;
    withhold_capabilities({argv + (sets_flag ? 3 : 2), argv + argc});
    // A server that has not said hello by then has died.
    return run_init(std::chrono::minutes(2)) == Ending::idle ? sandbox::wire::kIdleExitCode : 0;
  }
  if (role == "pod" && argc >= 3 && ::getpid() == 1) {
    withhold_capabilities({argv + 3, argv + argc});
    // A kubelet starts it again after any code but 0, also while no server is there. After 0 the files go.
    const std::chrono::milliseconds patience(std::atol(argv[2]));
    return run_init(patience) == Ending::idle ? 0 : 128 + SIGTERM;
  }
  if (role == "size") {
    // For a script that has copied it through a stream, which may have ended early.
    struct stat file{};
    return ::stat(argv[0], &file) == 0 && std::printf("%ld\n", file.st_size) > 0 ? 0 : 1;
  }
  if (role == "owner" && argc == 3) {
    struct stat file{};
    return ::stat(argv[2], &file) == 0 &&
                   std::printf("%u %u %u\n", file.st_uid, file.st_gid, file.st_mode) > 0
               ? 0
               : 1;
  }
  if (role == "witness") {
    run_witness();
  } else if (role == "reach" && argc == 3) {
    std::puts(try_witness(argv[2]));
  } else if (role == "network") {
    describe_network();
  } else if (role == "fence") {
    raise_fence({argv + 2, argv + argc});
  } else if (role == "relay") {
    run_relay();
  } else if (role == "probe" && argc == 4) {
    run_probe(argv[2], std::atol(argv[3]));
  } else {
    std::fputs("This program is part of sandbox-mcp, which starts it inside each sandbox.\n", stderr);
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sandbox-mcp guest: %s\n", error.what());
  return 1;
}

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string_view>

#include <unistd.h>

#include "guest/capabilities.hpp"
#include "guest/init.hpp"
#include "guest/probes.hpp"
#include "guest/relay.hpp"

int main(int argc, char** argv) try {
  const std::string_view role = argc >= 2 ? argv[1] : "";
  if (role == "init" && ::getpid() == 1) {
    sandbox::guest::withhold_capabilities({argv + 2, argv + argc});
    return sandbox::guest::run_init();
  }
  if (role == "relay") {
    sandbox::guest::run_relay();
    return 0;
  }
  if (role == "probe" && argc == 4) {
    sandbox::guest::run_probe(argv[2], std::atol(argv[3]));
    return 0;
  }
  std::fputs("This program is part of sandbox-mcp, which starts it inside each sandbox.\n", stderr);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sandbox-mcp guest: %s\n", error.what());
  return 1;
}

#include <fcntl.h>

#include "guest/doorway.hpp"
#include "guest/roles.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {

void run_relay() {
  // Wider pipes mean fewer turns between the engine and process 1. Any other stream stays as it is.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
    ::fcntl(stream, F_SETPIPE_SZ, static_cast<int>(kStrideBytes));
  const auto init = enter_doorway();
  // The engine keeps the streams open for as long as this process lives.
  read_all(init.get(), [](std::string_view /*never sent*/) {});
}

}  // namespace sandbox::guest

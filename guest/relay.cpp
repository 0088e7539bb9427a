#include <array>

#include <fcntl.h>
#include <poll.h>

#include "guest/doorway.hpp"
#include "guest/roles.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

/// Blocking here cannot deadlock, because the server and process 1 always read.
bool pass_on(const pollfd& from, int to) {
  if (from.revents == 0) return true;
  const auto bytes = read_some(from.fd, kStrideBytes);
  return !bytes.empty() && write_all(to, bytes);
}

}  // namespace

void run_relay() {
  const auto init = enter_doorway();
  // A wider pipe means fewer turns between the engine and this process. Any other input stays as it is.
  ::fcntl(STDIN_FILENO, F_SETPIPE_SZ, static_cast<int>(kStrideBytes));
  std::array<pollfd, 2> sources{
      {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = init.get(), .events = POLLIN}}};
  while (true) {
    if (::poll(sources.data(), sources.size(), -1) < 0) continue;
    if (!pass_on(sources[0], init.get()) || !pass_on(sources[1], STDOUT_FILENO)) return;
  }
}

}  // namespace sandbox::guest

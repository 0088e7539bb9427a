#include <system_error>

#include <fmt/format.h>
#include <netinet/in.h>
#include <poll.h>

#include "app/cli/client.hpp"
#include "app/cli/commands.hpp"
#include "core/os/socket_peer.hpp"
#include "core/os/sockets.hpp"

namespace sandbox::app::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

struct Port {
  Descriptor socket;
  std::uint16_t number = 0;
};

Port listen_on_loopback(const Forward& forward) {
  auto socket = os::open_socket(AF_INET);
  sockaddr_in place{
      .sin_family = AF_INET, .sin_port = htons(forward.local_port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* address = reinterpret_cast<sockaddr*>(&place);
  socklen_t size = sizeof place;
  os::allow_recent_port(socket.get());
  if (::bind(socket.get(), address, size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0 ||
      ::getsockname(socket.get(), address, &size) != 0) {
    throw Error(ErrorCode::unsupported,
                fmt::format("Port {0} of this machine cannot be used: {1}. Name another as LOCAL:{2}, or any "
                            "free one as 0:{2}.",
                            forward.local_port, std::generic_category().message(errno), forward.port));
  }
  return {std::move(socket), ntohs(place.sin_port)};
}

std::shared_ptr<Guest> open_sandbox(Client& client, const std::string& id) {
  auto guest = client.attempt(actors::OpenSandbox{id});
  // As it is while a fork or a snapshot is made.
  while (!guest && guest.error().cause == sandbox::Cause::container_paused) {
    ::poll(nullptr, 0, 500);
    guest = client.attempt(actors::OpenSandbox{id});
  }
  if (!guest) throw Error(destruction_of(client, id).value_or(guest.error()));
  return *guest;
}

/// A browser tries many times.
std::function<void()> seldom_warning(std::string text) {
  return [text = std::move(text), quiet_until = std::make_shared<Clock::time_point>()] {
    if (Clock::now() < *quiet_until) return;
    *quiet_until = Clock::now() + 5s;
    warn(text);
  };
}

}  // namespace

int run(Client& client, const Forward& forward) {
  const auto id = client.resolve(forward.id);
  const auto renewal = client.renewal_interval(client.experiment(id));
  const auto port = listen_on_loopback(forward);
  auto guest = open_sandbox(client, id);
  out().line(fmt::format("http://127.0.0.1:{} leads to port {} of {}. Ctrl-C ends that.", port.number,
                         forward.port, id));

  const auto refused =
      seldom_warning(fmt::format("Nothing listens on port {} in the sandbox.", forward.port));
  const auto turned_away = seldom_warning(
      "A connection that is not known to be your own was closed. To let any in, pass "
      "--allow-unauthenticated.");
  for (auto renewed_at = Clock::now();;) {
    pollfd watched{.fd = port.socket.get(), .events = POLLIN};
    ::poll(&watched, 1, 250);
    const bool is_cut_off = !guest->is_connected();
    if (is_cut_off) {
      // Or an end that is only a destroy under way would start the sandbox again.
      if (const auto end = destruction_of(client, id)) throw Error(*end);
      // The engine takes a moment to learn that a container has stopped.
      ::poll(nullptr, 0, 1500);
    }
    // Asking again keeps it from stopping as idle.
    if (is_cut_off || Clock::now() - renewed_at >= renewal) {
      guest = open_sandbox(client, id);
      renewed_at = Clock::now();
    }
    auto peer = os::accept_connection(port.socket.get());
    if (!peer) continue;
    if (forward.lets_anyone_in || is_peer_own_user(peer.get())) {
      guest->forward(std::move(peer), forward.port, refused);
    } else {
      turned_away();
    }
  }
}

}  // namespace sandbox::app::cli

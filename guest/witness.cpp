#include "guest/shared/witness.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <optional>

#include <arpa/inet.h>
#include <poll.h>

#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

using namespace std::chrono_literals;

class Address {
 public:
  Address(const char* text, std::uint16_t port)
      : ipv4_{.sin_family = AF_INET, .sin_port = htons(port)},
        ipv6_{.sin6_family = AF_INET6, .sin6_port = htons(port)},
        is_ipv4_(::inet_pton(AF_INET, text, &ipv4_.sin_addr) == 1) {
    if (!is_ipv4_ && ::inet_pton(AF_INET6, text, &ipv6_.sin6_addr) != 1) throw Refusal("that is no address");
  }

  Descriptor open() const { return Descriptor(::socket(get()->sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0)); }
  const sockaddr* get() const {
    return is_ipv4_ ? reinterpret_cast<const sockaddr*>(&ipv4_) : reinterpret_cast<const sockaddr*>(&ipv6_);
  }
  socklen_t size() const { return is_ipv4_ ? sizeof ipv4_ : sizeof ipv6_; }

 private:
  sockaddr_in ipv4_;
  sockaddr_in6 ipv6_;
  bool is_ipv4_;
};

/// The kernel completes connections by itself, so none is ever accepted.
Descriptor listen_on(std::uint16_t port) {
  for (const char* everywhere : {"::", "0.0.0.0"}) {
    const Address address(everywhere, port);
    auto socket = address.open();
    if (socket.get() < 0) continue;
    const int off = 0;
    ::setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    if (::bind(socket.get(), address.get(), address.size()) == 0 && ::listen(socket.get(), 4096) == 0)
      return socket;
  }
  refuse_with_errno("cannot listen");
}

/// How long it took to connect, if that worked.
std::optional<Clock::duration> dial(const Address& address, Clock::duration patience) {
  const auto start = Clock::now();
  const auto socket = address.open();
  if (!socket) refuse_with_errno("cannot make a socket");
  if (::connect(socket.get(), address.get(), address.size()) != 0 && errno != EINPROGRESS)
    return std::nullopt;
  pollfd writable{.fd = socket.get(), .events = POLLOUT};
  const bool is_connected =
      ::poll(&writable, 1, static_cast<int>(patience / 1ms)) == 1 && writable.revents == POLLOUT;
  return is_connected ? std::optional(Clock::now() - start) : std::nullopt;
}

}  // namespace

void run_witness() {
  // In this order, so that the forbidden ports listen whenever the allowed one does.
  const std::array forbidden{listen_on(kNoWayOutPort), listen_on(kNoWayInPort)};
  const auto allowed = listen_on(kAllowedPort);
  // Process 1 gets no signal that it does not handle.
  std::signal(SIGTERM, [](int /*signal*/) { ::_exit(0); });
  ::sleep(300);
}

const char* try_witness(const char* address) {
  const Address allowed(address, kAllowedPort);
  const std::array forbidden{Address(address, kNoWayOutPort), Address(address, kNoWayInPort)};
  bool got_through = false;
  // One lost packet must not pass for a policy.
  constexpr int kSilencesNeeded = 3;
  int silences = 0;
  for (auto deadline = Clock::now() + 15s; Clock::now() < deadline;) {
    const auto round_trip = dial(allowed, 500ms);
    if (round_trip && silences == kSilencesNeeded) return kEnforced;
    const auto answers = [&](const Address& port) { return dial(port, 50ms + 10 * *round_trip).has_value(); };
    if (round_trip && std::ranges::none_of(forbidden, answers)) {
      ++silences;
      continue;
    }
    silences = 0;
    if (round_trip && !std::exchange(got_through, true)) deadline = Clock::now() + 5s;
    ::usleep(50'000);
  }
  return got_through ? kIgnored : kUnreachable;
}

}  // namespace sandbox::guest

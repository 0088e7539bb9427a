#include "guest/neighbours.hpp"

#include <array>
#include <csignal>

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

bool& beside_sandbox() {
  static bool is_beside = false;
  return is_beside;
}

/// `call` is `bind` or `connect`.
Descriptor socket_at(int (*call)(int, const sockaddr*, socklen_t), int family, std::uint16_t port) {
  const int yes = 1;
  Descriptor socket(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (socket.get() < 0) return socket;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  const sockaddr_in old{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const sockaddr_in6 wide{.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
  const int result = family == AF_INET
                         ? call(socket.get(), reinterpret_cast<const sockaddr*>(&old), sizeof old)
                         : call(socket.get(), reinterpret_cast<const sockaddr*>(&wide), sizeof wide);
  return result == 0 ? std::move(socket) : Descriptor();
}

/// A process for each direction, so that neither can hold up the other.
[[noreturn]] void carry(const Descriptor& client, std::uint16_t port) {
  const auto service = socket_at(::connect, AF_INET, port);
  const pid_t other = service ? ::fork() : -1;
  if (other < 0) ::_exit(1);
  const int from = other == 0 ? client.get() : service.get();
  const int to = other == 0 ? service.get() : client.get();
  std::array<char, 65536> bytes{};
  ssize_t count = 0;
  while ((count = ::read(from, bytes.data(), bytes.size())) > 0 &&
         write_all(to, {bytes.data(), static_cast<std::size_t>(count)}))
    continue;
  ::shutdown(to, count == 0 ? SHUT_WR : SHUT_RDWR);
  ::_exit(0);
}

/// Gives false if the port is taken.
bool open_bridge(const wire::Neighbours::Bridge& bridge, int family) {
  const auto listener = socket_at(::bind, family, bridge.from);
  if (!listener || ::listen(listener.get(), SOMAXCONN) != 0) return false;
  if (::fork() != 0) return true;
  ::dup2(listener.get(), STDIN_FILENO);
  close_all_after(STDERR_FILENO);
  std::signal(SIGCHLD, SIG_IGN);
  for (;;) {
    const Descriptor client(::accept(STDIN_FILENO, nullptr, nullptr));
    if (client && ::fork() == 0) carry(client, bridge.to);
  }
}

}  // namespace

bool is_beside_sandbox() { return beside_sandbox(); }
void note_beside_sandbox() { beside_sandbox() = true; }

void Neighbours::meet(const wire::Neighbours& all) {
  constexpr const char* kHosts = "/etc/hosts";
  const auto known = read_small_file(kHosts);
  std::string lines;
  for (const auto& name : all.host_names) {
    host_names_.insert(name);
    if (const auto line = "\n127.0.0.1\t" + name + "\n"; known.find(line) == std::string::npos) lines += line;
  }
  const Descriptor file(::open(kHosts, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0644));
  if (!lines.empty() && !(file && write_all(file.get(), lines))) refuse_with_errno("cannot write /etc/hosts");
  for (const auto& bridge : all.bridges) {
    if (bridged_.contains(bridge.from)) continue;
    if (!open_bridge(bridge, AF_INET)) refuse_with_errno("cannot open port " + std::to_string(bridge.from));
    bridged_.insert(bridge.from);
    // Some clients take `localhost` for this alone.
    open_bridge(bridge, AF_INET6);
  }
}

}  // namespace sandbox::guest

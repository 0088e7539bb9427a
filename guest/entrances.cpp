#include "guest/entrances.hpp"

#include <algorithm>
#include <array>

#include <arpa/inet.h>

#include "guest/loopback_only.hpp"

namespace sandbox::guest {
namespace {

constexpr std::array<std::uint16_t, 2> kUsualPorts{80, 443};
/// Each takes a descriptor, of which the guest may have only 1024.
constexpr std::size_t kMostDoors = 256;
/// 127.128.0.0/9, away from the addresses that people choose.
constexpr std::uint32_t kFirstNameAddress = 0x7f80'0001;
constexpr std::uint32_t kNameAddresses = 0x7f'fffe;

Descriptor listen_at(const std::string& address, std::uint16_t port) {
  sockaddr_in four{.sin_family = AF_INET, .sin_port = htons(port)};
  const sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
  const bool is_four = ::inet_pton(AF_INET, address.c_str(), &four.sin_addr) == 1;
  Descriptor socket(::socket(is_four ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) return {};
  const int on = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  shut_out_services(socket);
  const int bound = is_four ? ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&four), sizeof four)
                            : ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&six), sizeof six);
  return bound == 0 && ::listen(socket.get(), SOMAXCONN) == 0 ? std::move(socket) : Descriptor();
}

bool is_loopback_address(const std::string& host) {
  in_addr ignored{};
  return host == "[::1]" || (host.starts_with("127.") && ::inet_pton(AF_INET, host.c_str(), &ignored) == 1);
}

std::string dotted(std::uint32_t address) {
  std::array<char, INET_ADDRSTRLEN> text{};
  const in_addr number{htonl(address)};
  return ::inet_ntop(AF_INET, &number, text.data(), text.size());
}

}  // namespace

void Entrances::configure(const wire::Network& network) {
  if (!network.has_proxy) {
    doors_.clear();
    names_.clear();
    return;
  }
  if (!open_door("127.0.0.1", "", wire::kProxyPort))
    refuse_with_errno("cannot listen as a proxy on port " + std::to_string(wire::kProxyPort));
  allows_any_name_ = network.resolves_any_name;
  rules_.clear();
  for (const auto& entry : network.hosts) {
    const auto colon = entry.ends_with(']') ? std::string::npos : entry.rfind(':');
    if (colon != std::string::npos) {
      rules_.push_back({entry.substr(0, colon), static_cast<std::uint16_t>(std::atoi(&entry[colon + 1]))});
    } else {
      for (const auto port : kUsualPorts) rules_.push_back({entry, port});
    }
  }
  doors_.remove_if(
      [this](const Door& it) { return !it.host.empty() && !ports_of(it.host).contains(it.port); });
  mirror_loopback();
  // A program may remember an address, and so not ask again.
  std::erase_if(names_, [this](const Name& name) { return !open_doors(name); });
}

std::set<std::uint16_t> Entrances::ports_of(const std::string& name) const {
  std::set<std::uint16_t> ports;
  if (allows_any_name_ && name.find('.') != std::string::npos && !is_loopback_address(name))
    ports.insert(kUsualPorts.begin(), kUsualPorts.end());
  for (const auto& [host, port] : rules_) {
    if (host == name || (host.starts_with("*.") && name.ends_with(&host[1]))) ports.insert(port);
  }
  return ports;
}

bool Entrances::open_door(const std::string& address, const std::string& host, std::uint16_t port) {
  if (std::ranges::any_of(doors_, [&](const Door& it) { return it.address == address && it.port == port; }))
    return true;
  auto socket = listen_at(address, port);
  if (!socket) return false;
  doors_.push_back({address, host, port, std::move(socket)});
  return true;
}

bool Entrances::open_doors(const Name& name) {
  bool has_any = false;
  for (const auto port : ports_of(name.text)) has_any |= open_door(dotted(name.address), name.text, port);
  return has_any;
}

void Entrances::mirror_loopback() {
  mirrors_loopback_ = true;
  for (const auto& [host, port] : rules_) {
    if (is_loopback_address(host)) mirrors_loopback_ &= open_door(host, host, port);
  }
  for (const auto& [host, port] : rules_) {
    if (host != "localhost") continue;
    mirrors_loopback_ &= open_door("127.0.0.1", host, port);
    // Where the sandbox has IPv6, some programs try only that.
    open_door("[::1]", host, port);
  }
}

std::optional<std::uint32_t> Entrances::open_for(const std::string& name) {
  const auto known = std::ranges::find(names_, name, &Name::text);
  const bool is_new = known == names_.end();
  const Name wanted{name, is_new ? kFirstNameAddress + names_given_++ % kNameAddresses : known->address};
  if (!is_new) names_.erase(known);
  if (!open_doors(wanted)) return std::nullopt;
  while (doors_.size() > kMostDoors && !names_.empty()) forget_oldest_name();
  names_.push_back(wanted);
  return wanted.address;
}

void Entrances::forget_oldest_name() {
  doors_.remove_if(
      [address = dotted(names_.front().address)](const Door& it) { return it.address == address; });
  names_.pop_front();
}

void Entrances::forget_names() {
  while (!names_.empty()) forget_oldest_name();
}

void Entrances::watch(std::vector<pollfd>& descriptors) const {
  for (const auto& door : doors_) descriptors.push_back({.fd = door.socket.get(), .events = POLLIN});
}

std::optional<Arrival> Entrances::accept() {
  std::vector<pollfd> states;
  watch(states);
  if (states.empty() || ::poll(states.data(), states.size(), 0) <= 0) return std::nullopt;
  const auto ready = std::ranges::find_if(states, [](const pollfd& it) { return it.revents != 0; });
  const auto door = std::next(doors_.begin(), ready - states.begin());
  // It goes last, so that a busy one starves no other.
  doors_.splice(doors_.end(), doors_, door);
  Descriptor peer(::accept4(door->socket.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!peer) return std::nullopt;
  return Arrival{std::move(peer), door->host.empty() ? "" : door->host + ":" + std::to_string(door->port)};
}

}  // namespace sandbox::guest

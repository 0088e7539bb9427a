#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <arpa/inet.h>
#include <ifaddrs.h>

// What the server and the guest's program agree on about the fence: the packet filter that keeps a sandbox in
// the network mode `restricted` to public addresses.
namespace sandbox::fence {

/// A rule is one of these words and a range, as in `refuse=10.0.0.0/8`. The first that fits a packet decides,
/// and a packet that fits none is refused.
inline constexpr const char* kAllow = "allow=";
inline constexpr const char* kRefuse = "refuse=";
/// Allows port 53 alone. It takes an address.
inline constexpr const char* kResolver = "resolver=";
/// Stands for a `kResolver` rule for each server in `/etc/resolv.conf`.
inline constexpr const char* kOwnResolvers = "own-resolvers";

/// A description of a network has lines that start with this or with `kResolver`.
inline constexpr const char* kAddress = "address=";

/// Those of the interfaces in this process's network. Nothing, with errno set, if they cannot be listed.
inline std::optional<std::vector<std::string>> interface_addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return std::nullopt;
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, ::freeifaddrs);
  std::vector<std::string> addresses;
  for (const auto* it = first; it != nullptr; it = it->ifa_next) {
    const int family = it->ifa_addr != nullptr ? it->ifa_addr->sa_family : AF_UNSPEC;
    if (family != AF_INET && family != AF_INET6) continue;
    const void* bytes = &reinterpret_cast<const sockaddr_in*>(it->ifa_addr)->sin_addr;
    if (family == AF_INET6) bytes = &reinterpret_cast<const sockaddr_in6*>(it->ifa_addr)->sin6_addr;
    std::array<char, INET6_ADDRSTRLEN> text{};
    addresses.emplace_back(::inet_ntop(family, bytes, text.data(), text.size()));
  }
  return addresses;
}

}  // namespace sandbox::fence

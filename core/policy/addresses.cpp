#include "core/policy/addresses.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include <arpa/inet.h>
#include <fmt/format.h>

namespace sandbox {
namespace {

constexpr std::size_t kIpv4At = 12;
constexpr std::string_view kLoopback = "loopback";

/// The first that holds an address names it. Outside 2000::/3, IPv6 has no public address.
constexpr std::array<std::pair<const char*, std::string_view>, 17> kRanges{{
    {"0.0.0.0/8", kLoopback},
    {"127.0.0.0/8", kLoopback},
    {"::/127", kLoopback},
    {"169.254.0.0/16", "link-local"},
    {"fe80::/10", "link-local"},
    {"10.0.0.0/8", "private"},
    {"100.64.0.0/10", "private"},
    {"172.16.0.0/12", "private"},
    {"192.168.0.0/16", "private"},
    {"fc00::/7", "private"},
    // Azure's services for the machine itself.
    {"168.63.129.16/32", "private"},
    {"192.0.0.0/24", "reserved"},
    {"198.18.0.0/15", "reserved"},
    {"224.0.0.0/3", "reserved"},
    {"2001::/32", "reserved"},
    {"0.0.0.0/0", ""},
    {"2000::/3", ""},
}};

IpAddress from_ipv4(const std::uint8_t* bytes) {
  IpAddress address{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};
  std::copy_n(bytes, 4, &address[kIpv4At]);
  return address;
}

/// NAT64 and 6to4 lead to the IPv4 address that they hold.
IpAddress unwrapped(const IpAddress& address) {
  if (is_in_range(address, "64:ff9b::/96")) return from_ipv4(&address[kIpv4At]);
  return is_in_range(address, "2002::/16") ? from_ipv4(&address[2]) : address;
}

/// Empty for a public one.
std::string_view kind_of(const IpAddress& address) {
  const auto* const found =
      std::ranges::find_if(kRanges, [&](const auto& range) { return is_in_range(address, range.first); });
  return found == kRanges.end() ? "reserved" : found->second;
}

/// With the IPv6 ranges that lead to it, if it is one of IPv4.
void add_range(std::vector<RangeVerdict>& verdicts, const std::string& range, bool is_public) {
  verdicts.push_back({range, is_public});
  if (range.find(':') != std::string::npos) return;
  const auto slash = range.find('/');
  const auto first = parse_ip(range.substr(0, slash)).value();
  const auto bits = std::stoi(range.substr(slash + 1));
  const auto groups = fmt::format("{:02x}{:02x}:{:02x}{:02x}", first[kIpv4At], first[kIpv4At + 1],
                                  first[kIpv4At + 2], first[kIpv4At + 3]);
  verdicts.push_back({fmt::format("64:ff9b::{}/{}", groups, 96 + bits), is_public});
  verdicts.push_back({fmt::format("2002:{}::/{}", groups, 16 + bits), is_public});
}

}  // namespace

std::optional<IpAddress> parse_ip(const std::string& text) {
  IpAddress address{};
  if (::inet_pton(AF_INET, text.c_str(), address.data()) == 1) return from_ipv4(address.data());
  return ::inet_pton(AF_INET6, text.c_str(), address.data()) == 1 ? std::optional(address) : std::nullopt;
}

std::string host_text(const IpAddress& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (address == from_ipv4(&address[kIpv4At])) {
    return ::inet_ntop(AF_INET, &address[kIpv4At], text.data(), text.size());
  }
  return std::string("[") + ::inet_ntop(AF_INET6, address.data(), text.data(), text.size()) + "]";
}

bool is_in_range(const IpAddress& address, const std::string& range) {
  const auto slash = range.find('/');
  const auto first = slash == std::string::npos ? std::nullopt : parse_ip(range.substr(0, slash));
  std::size_t bits = 0;
  if (!first || std::from_chars(&range[slash + 1], range.data() + range.size(), bits).ec != std::errc()) {
    return false;
  }
  if (range.find(':') == std::string::npos) bits += 8 * kIpv4At;
  if (bits > 8 * address.size()) return false;
  for (std::size_t bit = 0; bit < bits; ++bit) {
    if (((address.at(bit / 8) ^ first->at(bit / 8)) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

std::vector<RangeVerdict> public_ranges(const std::vector<IpAddress>& own_addresses) {
  std::vector<RangeVerdict> verdicts;
  for (const auto& address : std::set(own_addresses.begin(), own_addresses.end())) {
    if (!kind_of(unwrapped(address)).empty()) continue;
    const auto host = host_text(address);
    add_range(verdicts, host.starts_with('[') ? host.substr(1, host.size() - 2) + "/128" : host + "/32",
              false);
  }
  for (const auto& [range, kind] : kRanges) add_range(verdicts, range, kind.empty());
  return verdicts;
}

std::optional<std::string> why_not_dialled(const IpAddress& address, std::uint16_t port,
                                           const AddressRules& rules) {
  const auto target = unwrapped(address);
  const auto kind = kind_of(target);
  const bool is_here = kind == kLoopback || std::ranges::count(rules.own_addresses, target) > 0 ||
                       std::ranges::count(rules.own_addresses, address) > 0;
  if (is_here && port == rules.own_port) return "it is this server's own port";
  if (rules.is_listed || (kind.empty() && !is_here)) return std::nullopt;
  // The address itself stays out, since the sandbox reads this.
  return "it has " + (kind.empty() ? "this machine's own" : "a " + std::string(kind)) +
         " address, which only the user can allow, by naming the host in SANDBOX_MCP_ALLOWED_HOSTS";
}

}  // namespace sandbox

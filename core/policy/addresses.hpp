#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Which addresses the server dials for a sandbox. Nothing here touches a network.
namespace sandbox {

/// An IPv4 address is held as `::ffff:a.b.c.d`.
using IpAddress = std::array<std::uint8_t, 16>;

/// Dotted decimal, or IPv6 without brackets.
std::optional<IpAddress> parse_ip(const std::string& text);
/// As a URL has it.
std::string host_text(const IpAddress& address);

/// `range` is such as `10.0.0.0/8` or `fc00::/7`. One that is not holds nothing.
bool is_in_range(const IpAddress& address, const std::string& range);

struct RangeVerdict {
  std::string range;
  bool is_public = false;
};

/// For a packet filter, what `why_not_dialled` says of a machine with these addresses. The first range of an
/// address's own family that holds it decides. An address that none holds is not public.
std::vector<RangeVerdict> public_ranges(const std::vector<IpAddress>& own_addresses);

struct AddressRules {
  /// Those of this machine's interfaces.
  std::vector<IpAddress> own_addresses;
  /// Where this server listens, if it does.
  std::optional<std::uint16_t> own_port;
  /// Whether the operator listed the host that has led here.
  bool is_listed = false;
};

/// A clause, if the address must not be dialled.
std::optional<std::string> why_not_dialled(const IpAddress& address, std::uint16_t port,
                                           const AddressRules& rules);

}  // namespace sandbox

#pragma once

#include <cstdint>
#include <string>

// Just enough of nftables, spoken over netlink, since an image need not have the program `nft`.
namespace sandbox::guest {

/// The parts of a rule, which are joined with `+`: first its conditions, and then one action.
namespace nft {

std::string through_loopback();
/// On a connection that the other side opened.
std::string is_reply();
std::string has_protocol(std::uint8_t protocol);
std::string is_icmpv6(std::uint8_t type);
std::string to_port(std::uint8_t protocol, std::uint16_t port);
/// Such as `10.0.0.0/8`, `fc00::/7` or one address.
std::string to_range(const std::string& range);

std::string accept();
std::string go_to(const std::string& chain);
std::string reject_with_reset();
std::string reject_as_prohibited();

}  // namespace nft

/// One table, for IPv4 and IPv6.
class PacketFilter {
 public:
  explicit PacketFilter(const std::string& table);

  void add_chain(const std::string& name);
  /// It sees each packet that this network sends, and drops those that no rule decides on.
  void add_output_chain(const std::string& name);
  void add_rule(const std::string& chain, const std::string& parts);

  /// Replaces the table of this name, wholly or not at all. Throws a `Refusal`.
  void install() const;

 private:
  std::string table_;
  std::string messages_;
};

}  // namespace sandbox::guest

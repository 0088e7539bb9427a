#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace sandbox {

/// IPv4 addresses that share a prefix.
struct AddressRange {
  std::uint32_t first = 0;
  unsigned prefix_length = 0;

  /// One of the equal parts with this longer prefix. `number` wraps around.
  AddressRange part(unsigned part_prefix_length, std::uint32_t number) const;
  /// Such as `10.1.2.0/24`.
  std::string text() const;
};

/// Nothing unless `text` is an address, a slash and a length from 1 to 32, with no bit set beyond that.
std::optional<AddressRange> parse_address_range(const std::string& text);

}  // namespace sandbox

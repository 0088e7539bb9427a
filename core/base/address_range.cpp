#include "core/base/address_range.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <re2/re2.h>

namespace sandbox {
namespace {

constexpr unsigned kAddressBits = 32;

}  // namespace

AddressRange AddressRange::part(unsigned part_prefix_length, std::uint32_t number) const {
  const auto index = number % (1U << (part_prefix_length - prefix_length));
  return {first + (index << (kAddressBits - part_prefix_length)), part_prefix_length};
}

std::string AddressRange::text() const {
  return fmt::format("{}.{}.{}.{}/{}", first >> 24U, first >> 16U & 0xFFU, first >> 8U & 0xFFU, first & 0xFFU,
                     prefix_length);
}

std::optional<AddressRange> parse_address_range(const std::string& text) {
  std::string address;
  AddressRange range;
  in_addr parsed{};
  if (!RE2::FullMatch(text, R"(([\d.]+)/([1-9]|[12]\d|3[0-2]))", &address, &range.prefix_length) ||
      ::inet_pton(AF_INET, address.c_str(), &parsed) != 1) {
    return std::nullopt;
  }
  range.first = ntohl(parsed.s_addr);
  return range.first % (1U << (kAddressBits - range.prefix_length)) == 0 ? std::optional(range)
                                                                         : std::nullopt;
}

}  // namespace sandbox

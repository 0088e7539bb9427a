#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// As much of DNS as it takes to answer a program's resolver.
namespace sandbox::guest {

struct DnsQuery {
  /// Nothing unless the packet is a query with one question.
  static std::optional<DnsQuery> read(std::string_view packet);

  enum class Outcome : std::uint8_t { found = 0, failure = 2, no_such_name = 3 };
  /// It has `address` only if that was asked for.
  std::string answer(Outcome outcome, std::optional<std::uint32_t> address = std::nullopt) const;

  /// In lower case. Empty if no host can have it.
  std::string name;
  bool asks_for_ipv4 = false;
  /// The packet up to the end of its question, which an answer repeats.
  std::string asked;
};

}  // namespace sandbox::guest

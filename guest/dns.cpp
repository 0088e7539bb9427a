#include "guest/dns.hpp"

#include <algorithm>
#include <cctype>

#include "guest/big_endian.hpp"

namespace sandbox::guest {
namespace {

constexpr std::size_t kDnsHeaderBytes = 12;
constexpr std::size_t kMostLabelBytes = 63;
constexpr std::size_t kMostNameBytes = 253;
/// Type A, class IN.
constexpr std::uint32_t kIpv4Record = 0x0001'0001;

bool is_host_letter(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
}

}  // namespace

std::optional<DnsQuery> DnsQuery::read(std::string_view packet) {
  constexpr std::uint32_t kAnswerAndOpcode = 0xf8;
  if (packet.size() <= kDnsHeaderBytes || (from_big_endian(packet.substr(2, 1)) & kAnswerAndOpcode) != 0 ||
      from_big_endian(packet.substr(4, 2)) != 1) {
    return std::nullopt;
  }
  DnsQuery query;
  bool is_host = true;
  auto rest = packet.substr(kDnsHeaderBytes);
  while (rest.front() != 0) {
    const std::size_t size = from_big_endian(rest.substr(0, 1));
    if (size > kMostLabelBytes || rest.size() < size + 2) return std::nullopt;
    const auto label = rest.substr(1, size);
    is_host = is_host && std::ranges::all_of(label, is_host_letter);
    if (!query.name.empty()) query.name += '.';
    for (const char letter : label)
      query.name += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    rest.remove_prefix(size + 1);
  }
  if (rest.size() < 5 || query.name.size() > kMostNameBytes) return std::nullopt;
  if (!is_host) query.name.clear();
  query.asks_for_ipv4 = from_big_endian(rest.substr(1, 4)) == kIpv4Record;
  query.asked = packet.substr(0, packet.size() - rest.size() + 5);
  return query;
}

std::string DnsQuery::answer(Outcome outcome, std::optional<std::uint32_t> address) const {
  // An answer, with authority, from a server that recurses.
  constexpr std::uint32_t kFlags = 0x8480;
  constexpr std::uint32_t kRecursionWanted = 0x0100;
  constexpr std::uint32_t kNameOfQuestion = 0xc000 | kDnsHeaderBytes;
  // What is allowed may change at any time.
  constexpr std::uint32_t kSecondsToLive = 0;
  const bool has_record = address && asks_for_ipv4;
  const auto flags =
      kFlags | (from_big_endian(asked.substr(2, 2)) & kRecursionWanted) | static_cast<std::uint32_t>(outcome);
  auto packet = asked.substr(0, 2) + big_endian<2>(flags) + big_endian<2>(1) +
                big_endian<2>(has_record ? 1 : 0) + big_endian<4>(0) + asked.substr(kDnsHeaderBytes);
  if (!has_record) return packet;
  return packet + big_endian<2>(kNameOfQuestion) + big_endian<4>(kIpv4Record) +
         big_endian<4>(kSecondsToLive) + big_endian<2>(4) + big_endian<4>(*address);
}

}  // namespace sandbox::guest

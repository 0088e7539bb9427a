#include "guest/fence.hpp"

#include <array>
#include <cstdio>

#include <netinet/icmp6.h>

#include "guest/packet_filter.hpp"
#include "guest/shared/fence.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

constexpr const char* kOutputChain = "output";
constexpr const char* kRefusalChain = "refusal";

std::vector<std::string> listed_resolvers() {
  std::vector<std::string> resolvers;
  for (auto rest = read_small_file("/etc/resolv.conf"); !rest.empty();) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    in6_addr parsed{};
    if (std::sscanf(take_until('\n', rest).c_str(), " nameserver %45[0-9a-fA-F:.]", text.data()) == 1 &&
        (::inet_pton(AF_INET, text.data(), &parsed) == 1 ||
         ::inet_pton(AF_INET6, text.data(), &parsed) == 1)) {
      resolvers.emplace_back(text.data());
    }
  }
  return resolvers;
}

/// A sandbox with a kernel of its own sends its packets past this one's filter. The guest's socket shows here
/// only if both use one network stack.
void await_sandbox() {
  const auto deadline = Clock::now() + std::chrono::seconds(10);
  while (read_small_file("/proc/net/unix").find(" @sandbox-mcp-guest") == std::string::npos) {
    if (Clock::now() > deadline) throw Refusal("the sandbox's runtime has a network stack of its own");
    ::usleep(5000);
  }
}

void allow_resolver(PacketFilter& filter, const std::string& address) {
  for (const std::uint8_t protocol : std::array<std::uint8_t, 2>{IPPROTO_UDP, IPPROTO_TCP}) {
    filter.add_rule(kOutputChain, nft::to_range(address) + nft::to_port(protocol, 53) + nft::accept());
  }
}

void add_fence_rule(PacketFilter& filter, const std::string& rule) {
  const auto range = rule.substr(rule.find('=') + 1);
  if (rule.starts_with(fence::kAllow)) {
    filter.add_rule(kOutputChain, nft::to_range(range) + nft::accept());
  } else if (rule.starts_with(fence::kRefuse)) {
    filter.add_rule(kOutputChain, nft::to_range(range) + nft::go_to(kRefusalChain));
  } else if (rule.starts_with(fence::kResolver)) {
    allow_resolver(filter, range);
  } else if (rule == fence::kOwnResolvers) {
    for (const auto& address : listed_resolvers()) allow_resolver(filter, address);
  } else {
    throw Refusal("there is no rule " + rule);
  }
}

}  // namespace

void describe_network() {
  const auto addresses = fence::interface_addresses();
  if (!addresses) refuse_with_errno("cannot list the host's addresses");
  for (const auto& address : *addresses) std::printf("%s%s\n", fence::kAddress, address.c_str());
  for (const auto& address : listed_resolvers()) std::printf("%s%s\n", fence::kResolver, address.c_str());
}

void raise_fence(std::span<char* const> rules) {
  await_sandbox();
  PacketFilter filter("sandbox-mcp");
  filter.add_chain(kRefusalChain);
  // After an ICMP error, TCP would try again.
  filter.add_rule(kRefusalChain, nft::has_protocol(IPPROTO_TCP) + nft::reject_with_reset());
  filter.add_rule(kRefusalChain, nft::reject_as_prohibited());

  filter.add_output_chain(kOutputChain);
  filter.add_rule(kOutputChain, nft::through_loopback() + nft::accept());
  // Not all that is established, or a connection from before the fence would go on.
  filter.add_rule(kOutputChain, nft::is_reply() + nft::accept());
  // How IPv6 finds its router. Only the kernel can send these.
  for (const std::uint8_t type : std::array<std::uint8_t, 2>{ND_NEIGHBOR_SOLICIT, ND_NEIGHBOR_ADVERT}) {
    filter.add_rule(kOutputChain, nft::is_icmpv6(type) + nft::accept());
  }
  for (const char* rule : rules) add_fence_rule(filter, rule);
  filter.add_rule(kOutputChain, nft::go_to(kRefusalChain));
  filter.install();
}

}  // namespace sandbox::guest

#include "guest/packet_filter.hpp"

#include <cerrno>
#include <charconv>
#include <cstddef>

#include <arpa/inet.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_tuple_common.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netlink.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>

#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

template <class T>
std::string raw_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string attribute(int type, const std::string& value) {
  const nlattr header{static_cast<std::uint16_t>(sizeof header + value.size()),
                      static_cast<std::uint16_t>(type)};
  return raw_bytes(header) + value + std::string(-value.size() % NLA_ALIGNTO, '\0');
}

std::string nested_attribute(int type, const std::string& parts) {
  return attribute(type | NLA_F_NESTED, parts);
}
std::string text_attribute(int type, const std::string& text) { return attribute(type, text + '\0'); }
std::string number_attribute(int type, std::size_t number) {
  return attribute(type, raw_bytes(htonl(static_cast<std::uint32_t>(number))));
}
std::string data_attribute(int type, const std::string& bytes) {
  return nested_attribute(type, attribute(NFTA_DATA_VALUE, bytes));
}

std::string netlink_message(int type, int flags, const std::string& attributes) {
  const nfgenmsg subject{NFPROTO_INET, NFNETLINK_V0, htons(NFNL_SUBSYS_NFTABLES)};
  const nlmsghdr header{
      .nlmsg_len = static_cast<std::uint32_t>(sizeof header + sizeof subject + attributes.size()),
      .nlmsg_type = static_cast<std::uint16_t>(type),
      .nlmsg_flags = static_cast<std::uint16_t>(NLM_F_REQUEST | flags)};
  return raw_bytes(header) + raw_bytes(subject) + attributes;
}

std::string table_change(int kind, int flags, const std::string& attributes) {
  return netlink_message(NFNL_SUBSYS_NFTABLES << 8 | kind, flags, attributes);
}

std::string expression(const char* name, const std::string& attributes) {
  return nested_attribute(
      NFTA_LIST_ELEM, text_attribute(NFTA_EXPR_NAME, name) + nested_attribute(NFTA_EXPR_DATA, attributes));
}

// A condition loads a value into the first register, and compares that.

std::string load_meta(nft_meta_keys key) {
  return expression("meta",
                    number_attribute(NFTA_META_KEY, key) + number_attribute(NFTA_META_DREG, NFT_REG_1));
}

std::string load_header(nft_payload_bases header, std::size_t offset, std::size_t size) {
  return expression("payload", number_attribute(NFTA_PAYLOAD_DREG, NFT_REG_1) +
                                   number_attribute(NFTA_PAYLOAD_BASE, header) +
                                   number_attribute(NFTA_PAYLOAD_OFFSET, offset) +
                                   number_attribute(NFTA_PAYLOAD_LEN, size));
}

std::string keep_bits(const std::string& mask) {
  return expression("bitwise", number_attribute(NFTA_BITWISE_SREG, NFT_REG_1) +
                                   number_attribute(NFTA_BITWISE_DREG, NFT_REG_1) +
                                   number_attribute(NFTA_BITWISE_LEN, mask.size()) +
                                   data_attribute(NFTA_BITWISE_MASK, mask) +
                                   data_attribute(NFTA_BITWISE_XOR, std::string(mask.size(), '\0')));
}

std::string compare_with(const std::string& bytes) {
  return expression("cmp", number_attribute(NFTA_CMP_SREG, NFT_REG_1) +
                               number_attribute(NFTA_CMP_OP, NFT_CMP_EQ) +
                               data_attribute(NFTA_CMP_DATA, bytes));
}

std::string compare_with(std::uint8_t byte) { return compare_with(raw_bytes(byte)); }

std::string give_verdict(int code, const std::string& more = "") {
  const auto verdict = number_attribute(NFTA_VERDICT_CODE, static_cast<std::uint32_t>(code)) + more;
  return expression("immediate",
                    number_attribute(NFTA_IMMEDIATE_DREG, NFT_REG_VERDICT) +
                        nested_attribute(NFTA_IMMEDIATE_DATA, nested_attribute(NFTA_DATA_VERDICT, verdict)));
}

/// The kernel has handled a batch by the time that it is sent. Returns an errno, or 0 if it agreed.
int outcome_of_batch(const Descriptor& socket) {
  struct {
    nlmsghdr header;
    nlmsgerr body;
  } answer{};
  int outcome = EPROTO;
  while (::recv(socket.get(), &answer, sizeof answer, MSG_DONTWAIT) > 0) {
    if (answer.header.nlmsg_type != NLMSG_ERROR) continue;
    outcome = -answer.body.error;
    if (outcome != 0) return outcome;
  }
  return errno == EAGAIN ? outcome : errno;
}

}  // namespace

namespace nft {

std::string through_loopback() {
  constexpr std::uint32_t kLoopbackIndex = 1;
  return load_meta(NFT_META_OIF) + compare_with(raw_bytes(kLoopbackIndex));
}

std::string is_reply() {
  return expression("ct", number_attribute(NFTA_CT_KEY, NFT_CT_DIRECTION) +
                              number_attribute(NFTA_CT_DREG, NFT_REG_1)) +
         compare_with(IP_CT_DIR_REPLY);
}

std::string has_protocol(std::uint8_t protocol) {
  return load_meta(NFT_META_L4PROTO) + compare_with(protocol);
}

std::string is_icmpv6(std::uint8_t type) {
  return has_protocol(IPPROTO_ICMPV6) + load_header(NFT_PAYLOAD_TRANSPORT_HEADER, 0, 1) + compare_with(type);
}

std::string to_port(std::uint8_t protocol, std::uint16_t port) {
  return has_protocol(protocol) + load_header(NFT_PAYLOAD_TRANSPORT_HEADER, sizeof port, sizeof port) +
         compare_with(raw_bytes(htons(port)));
}

std::string to_range(const std::string& range) {
  const bool is_ipv6 = range.find(':') != std::string::npos;
  std::string first(is_ipv6 ? sizeof(in6_addr) : sizeof(in_addr), '\0');
  auto length = range;
  const auto address = take_until('/', length);
  auto bits = 8 * first.size();
  if (::inet_pton(is_ipv6 ? AF_INET6 : AF_INET, address.c_str(), first.data()) != 1 ||
      (!length.empty() &&
       std::from_chars(length.data(), length.data() + length.size(), bits).ec != std::errc()) ||
      bits > 8 * first.size()) {
    throw Refusal(range + " is no range of addresses");
  }
  std::string mask(first.size(), '\0');
  for (std::size_t bit = 0; bit < bits; ++bit) mask[bit / 8] = static_cast<char>(0xFF00U >> (bit % 8 + 1));
  for (std::size_t at = 0; at < first.size(); ++at) first[at] = static_cast<char>(first[at] & mask[at]);
  const auto offset = is_ipv6 ? offsetof(ip6_hdr, ip6_dst) : offsetof(iphdr, daddr);
  return load_meta(NFT_META_NFPROTO) + compare_with(is_ipv6 ? NFPROTO_IPV6 : NFPROTO_IPV4) +
         load_header(NFT_PAYLOAD_NETWORK_HEADER, offset, first.size()) + keep_bits(mask) +
         compare_with(first);
}

std::string accept() { return give_verdict(NF_ACCEPT); }

std::string go_to(const std::string& chain) {
  return give_verdict(NFT_GOTO, text_attribute(NFTA_VERDICT_CHAIN, chain));
}

std::string reject_with_reset() {
  return expression("reject", number_attribute(NFTA_REJECT_TYPE, NFT_REJECT_TCP_RST));
}

std::string reject_as_prohibited() {
  constexpr std::uint8_t kCode = NFT_REJECT_ICMPX_ADMIN_PROHIBITED;
  return expression("reject", number_attribute(NFTA_REJECT_TYPE, NFT_REJECT_ICMPX_UNREACH) +
                                  attribute(NFTA_REJECT_ICMP_CODE, raw_bytes(kCode)));
}

}  // namespace nft

PacketFilter::PacketFilter(const std::string& table) : table_(table) {
  const auto name = text_attribute(NFTA_TABLE_NAME, table);
  // Only a table that exists can be deleted. One acknowledgement will do, since every failure is reported.
  messages_ = table_change(NFT_MSG_NEWTABLE, NLM_F_CREATE, name) + table_change(NFT_MSG_DELTABLE, 0, name) +
              table_change(NFT_MSG_NEWTABLE, NLM_F_CREATE | NLM_F_ACK, name);
}

void PacketFilter::add_chain(const std::string& name) {
  messages_ += table_change(NFT_MSG_NEWCHAIN, NLM_F_CREATE,
                            text_attribute(NFTA_CHAIN_TABLE, table_) + text_attribute(NFTA_CHAIN_NAME, name));
}

void PacketFilter::add_output_chain(const std::string& name) {
  const auto hook =
      number_attribute(NFTA_HOOK_HOOKNUM, NF_INET_LOCAL_OUT) + number_attribute(NFTA_HOOK_PRIORITY, 0);
  messages_ +=
      table_change(NFT_MSG_NEWCHAIN, NLM_F_CREATE,
                   text_attribute(NFTA_CHAIN_TABLE, table_) + text_attribute(NFTA_CHAIN_NAME, name) +
                       text_attribute(NFTA_CHAIN_TYPE, "filter") + nested_attribute(NFTA_CHAIN_HOOK, hook) +
                       number_attribute(NFTA_CHAIN_POLICY, NF_DROP));
}

void PacketFilter::add_rule(const std::string& chain, const std::string& parts) {
  messages_ += table_change(NFT_MSG_NEWRULE, NLM_F_CREATE | NLM_F_APPEND,
                            text_attribute(NFTA_RULE_TABLE, table_) + text_attribute(NFTA_RULE_CHAIN, chain) +
                                nested_attribute(NFTA_RULE_EXPRESSIONS, parts));
}

void PacketFilter::install() const {
  constexpr const char* kAction = "the kernel's nftables took no rules";
  const auto batch =
      netlink_message(NFNL_MSG_BATCH_BEGIN, 0, "") + messages_ + netlink_message(NFNL_MSG_BATCH_END, 0, "");
  const Descriptor socket(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_NETFILTER));
  if (!socket) refuse_with_errno(kAction);
  // A batch must go in one piece.
  const auto room = static_cast<int>(batch.size());
  ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
  if (::send(socket.get(), batch.data(), batch.size(), 0) < 0) refuse_with_errno(kAction);
  errno = outcome_of_batch(socket);
  if (errno != 0) refuse_with_errno(kAction);
}

}  // namespace sandbox::guest

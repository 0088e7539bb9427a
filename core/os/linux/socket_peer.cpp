#include "core/os/socket_peer.hpp"

#include <cstring>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>

#include "guest/shared/descriptor.hpp"

namespace sandbox {
namespace {

void copy_end(const sockaddr_storage& end, __be16& port, void* address) {
  if (end.ss_family == AF_INET) {
    const auto& four = reinterpret_cast<const sockaddr_in&>(end);
    port = four.sin_port;
    std::memcpy(address, &four.sin_addr, sizeof four.sin_addr);
  } else {
    const auto& six = reinterpret_cast<const sockaddr_in6&>(end);
    port = six.sin6_port;
    std::memcpy(address, &six.sin6_addr, sizeof six.sin6_addr);
  }
}

template <class Body>
struct NetlinkMessage {
  nlmsghdr header;
  Body body;
};

}  // namespace

bool is_peer_own_user(int socket) {
  sockaddr_storage own{};
  sockaddr_storage peer{};
  socklen_t own_size = sizeof own;
  socklen_t peer_size = sizeof peer;
  if (::getsockname(socket, reinterpret_cast<sockaddr*>(&own), &own_size) != 0 ||
      ::getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &peer_size) != 0) {
    return false;
  }
  NetlinkMessage<inet_diag_req_v2> request{
      {.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
      {.sdiag_family = static_cast<__u8>(own.ss_family),
       .sdiag_protocol = IPPROTO_TCP,
       .idiag_states = ~0U,
       .id = {.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
  auto& wanted = request.body.id;
  copy_end(peer, wanted.idiag_sport, &wanted.idiag_src);
  copy_end(own, wanted.idiag_dport, &wanted.idiag_dst);

  const Descriptor kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  NetlinkMessage<inet_diag_msg> answer{};
  if (::send(kernel.get(), &request, sizeof request, 0) < 0 ||
      ::recv(kernel.get(), &answer, sizeof answer, 0) != sizeof answer ||
      answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY) {
    return false;
  }
  // A closed end has no inode, and shows as root's. Failing a connection, the kernel names a listener.
  const auto& found = answer.body;
  return found.idiag_inode != 0 && found.id.idiag_dport == wanted.idiag_dport &&
         found.idiag_uid == ::geteuid();
}

}  // namespace sandbox

#include "core/os/socket_peer.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include <libproc.h>
#include <unistd.h>

// No call names the owner of a TCP connection's other end, so this looks for it among the user's processes.
namespace sandbox {
namespace {

/// `fill` takes a buffer and its size, and returns how many bytes it has, or with no buffer would have.
template <class Item, class Fill>
std::vector<Item> list_of(const Fill& fill) {
  constexpr std::size_t kRoomToGrow = 64;
  const auto count_in = [](int bytes) { return static_cast<std::size_t>(std::max(bytes, 0)) / sizeof(Item); };
  std::vector<Item> items(count_in(fill(nullptr, 0)) + kRoomToGrow);
  items.resize(count_in(fill(items.data(), static_cast<int>(items.size() * sizeof(Item)))));
  return items;
}

std::optional<in_sockinfo> ends_of(pid_t process, int descriptor) {
  socket_fdinfo info{};
  if (::proc_pidfdinfo(process, descriptor, PROC_PIDFDSOCKETINFO, &info, sizeof info) != sizeof info ||
      info.psi.soi_kind != SOCKINFO_TCP) {
    return std::nullopt;
  }
  return info.psi.soi_proto.pri_tcp.tcpsi_ini;
}

bool face_each_other(const in_sockinfo& one, const in_sockinfo& other) {
  const bool is_ipv4 = (one.insi_vflag & INI_IPV4) != 0;
  const auto are_same = [is_ipv4](const auto& local, const auto& foreign) {
    return is_ipv4 ? local.ina_46.i46a_addr4.s_addr == foreign.ina_46.i46a_addr4.s_addr
                   : std::memcmp(&local.ina_6, &foreign.ina_6, sizeof local.ina_6) == 0;
  };
  return is_ipv4 == ((other.insi_vflag & INI_IPV4) != 0) && one.insi_lport == other.insi_fport &&
         other.insi_lport == one.insi_fport && are_same(one.insi_laddr, other.insi_faddr) &&
         are_same(other.insi_laddr, one.insi_faddr);
}

bool holds_other_end(pid_t process, const in_sockinfo& own) {
  const auto descriptors = list_of<proc_fdinfo>([process](void* buffer, int size) {
    return ::proc_pidinfo(process, PROC_PIDLISTFDS, 0, buffer, size);
  });
  return std::ranges::any_of(descriptors, [&](const proc_fdinfo& open) {
    const auto ends = open.proc_fdtype == PROX_FDTYPE_SOCKET ? ends_of(process, open.proc_fd) : std::nullopt;
    return ends && face_each_other(own, *ends);
  });
}

}  // namespace

bool is_peer_own_user(int socket) {
  const auto own = ends_of(::getpid(), socket);
  if (!own || own->insi_fport == 0) return false;
  const auto processes = list_of<pid_t>(
      [](void* buffer, int size) { return ::proc_listpids(PROC_UID_ONLY, ::geteuid(), buffer, size); });
  return std::ranges::any_of(processes, [&](pid_t process) { return holds_other_end(process, *own); });
}

}  // namespace sandbox

#include "guest/loopback_only.hpp"

#include <array>
#include <atomic>
#include <csignal>

#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "guest/call_filter.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

/// Older headers lack `SECCOMP_ADDFD_FLAG_SEND`.
constexpr std::uint32_t kAnswerWithDescriptor = 1U << 1U;
constexpr int kServiceHops = 1;
constexpr int kNotYet = -2;

std::atomic<int>& requests() {
  static std::atomic<int> descriptor = kNotYet;
  return descriptor;
}

void set_option(int socket, int level, int name, int value) {
  ::setsockopt(socket, level, name, &value, sizeof value);
}

bool has_only_loopback() {
  ifaddrs* all = nullptr;
  if (::getifaddrs(&all) != 0) return false;
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owned(all, ::freeifaddrs);
  for (const auto* it = all; it != nullptr; it = it->ifa_next) {
    if ((it->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP) return false;
  }
  return true;
}

/// Sets `errno` if it fails.
Descriptor make_socket(int family, int type, int protocol, bool must_tie) {
  // A raw one would come with the guest's rights.
  const int kind = type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
  errno = EPERM;
  if (kind != SOCK_STREAM && kind != SOCK_DGRAM) return {};
  Descriptor socket(::socket(family, type | SOCK_CLOEXEC, protocol));
  if (!socket) return {};
  set_option(socket.get(), IPPROTO_IP, IP_TTL, kServiceHops);
  set_option(socket.get(), IPPROTO_IPV6, IPV6_UNICAST_HOPS, kServiceHops);
  // A connection to what is out of reach gets no answer, and would wait for two minutes.
  set_option(socket.get(), IPPROTO_TCP, TCP_SYNCNT, 2);
  if (must_tie && ::setsockopt(socket.get(), SOL_SOCKET, SO_BINDTODEVICE, "lo", 3) != 0) return {};
  return socket;
}

/// The one thread that the filter does not hold.
void* serve_sockets(void* /*nothing*/) {
  // Where there is no way out, a connection should fail at once.
  const bool must_tie = !has_only_loopback();
  requests().wait(kNotYet);
  const int queue = requests();
  if (queue < 0) return nullptr;
  while (true) {
    seccomp_notif request{};
    if (::ioctl(queue, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) continue;
    const auto argument = [&](std::size_t index) { return static_cast<int>(request.data.args[index]); };
    const auto socket = make_socket(argument(0), argument(1), argument(2), must_tie);
    seccomp_notif_addfd gift{.id = request.id,
                             .flags = kAnswerWithDescriptor,
                             .srcfd = static_cast<std::uint32_t>(socket.get()),
                             .newfd_flags = (argument(1) & SOCK_CLOEXEC) != 0 ? O_CLOEXEC : 0U};
    if (socket && ::ioctl(queue, SECCOMP_IOCTL_NOTIF_ADDFD, &gift) >= 0) continue;
    seccomp_notif_resp refusal{.id = request.id, .error = -errno};
    ::ioctl(queue, SECCOMP_IOCTL_NOTIF_SEND, &refusal);
  }
}

/// Gives the descriptor on which the requests arrive, or -1.
int divert_socket_calls() {
  CallFilter filter;
  for (const std::uint32_t family : std::array<std::uint32_t, 2>{AF_INET, AF_INET6})
    filter.add(SYS_socket, SECCOMP_RET_USER_NOTIF, {{0, family}});
  // It has another way to a socket.
  filter.add(SYS_io_uring_setup, CallFilter::fail_with(ENOSYS));
  // A change of the hops seems to succeed.
  filter.add(SYS_setsockopt, CallFilter::fail_with(0), {{1, IPPROTO_IP}, {2, IP_TTL}});
  filter.add(SYS_setsockopt, CallFilter::fail_with(0), {{1, IPPROTO_IPV6}, {2, IPV6_UNICAST_HOPS}});
  return std::move(filter).install(SECCOMP_FILTER_FLAG_NEW_LISTENER);
}

}  // namespace

void keep_to_loopback() {
  // An older one cannot answer a call with a descriptor.
  if (!kernel_is_at_least(5, 14)) return;
  // Signals are for the first thread.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool has_thread = ::pthread_create(&thread, nullptr, serve_sockets, nullptr) == 0;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  requests() = has_thread ? divert_socket_calls() : -1;
  requests().notify_one();
}

bool keeps_to_loopback() { return requests() >= 0; }

void shut_out_services(const Descriptor& listener) {
  set_option(listener.get(), IPPROTO_IP, IP_MINTTL, kServiceHops + 1);
  set_option(listener.get(), IPPROTO_IPV6, IPV6_MINHOPCOUNT, kServiceHops + 1);
}

}  // namespace sandbox::guest

#include "guest/doorway.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fcntl.h>
#include <sys/un.h>

#include "guest/neighbours.hpp"
#include "guest/on_host.hpp"
#include "guest/process_tree.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

enum class Whose { own, sandboxes };

/// Where relays find the guest: an abstract socket, which no command can delete. `call` is `bind` or
/// `connect`.
bool at_doorway(int (*call)(int, const sockaddr*, socklen_t), const Descriptor& socket,
                Whose whose = Whose::own) {
  constexpr std::string_view kName("\0sandbox-mcp-guest", 18);
  sockaddr_un address{AF_UNIX, {}};
  char* const end = std::ranges::copy(kName, address.sun_path).out;
  // Such names belong to the network, so a service adds that of its processes' namespace.
  if (whose == Whose::own && is_beside_sandbox() && ::readlink("/proc/self/ns/pid", end, 64) < 0)
    return false;
  return socket && call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

constexpr int kMostCallers = 64;

void pass_credentials(const Descriptor& socket) {
  const int on = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on);
}

/// Only a process that the engine started has no parent in here.
bool is_relay(const ucred& process) {
  return process.uid == ::getuid() && process.pid > 1 && parent_of(process.pid) == 0;
}

using StreamNumbers = std::array<int, 2>;

/// One byte, with room for what travels beside it.
struct Knock {
  Knock() = default;
  Knock(const Knock&) = delete;
  Knock& operator=(const Knock&) = delete;

  char byte = '!';
  iovec content{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred)) + CMSG_SPACE(sizeof(StreamNumbers))> control{};
  msghdr message{
      .msg_iov = &content, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

struct Visitor {
  ucred process{};
  std::vector<Descriptor> streams;
};

/// Nothing before its first byte. SO_PEERCRED would be simpler, but gVisor answers that with the asker's own
/// credentials.
std::optional<Visitor> answer_knock(const Descriptor& socket) {
  Knock knock;
  const auto count = ::recvmsg(socket.get(), &knock.message, MSG_CMSG_CLOEXEC);
  if (count < 0 && errno == EAGAIN) return std::nullopt;
  Visitor visitor;
  for (auto* header = count > 0 ? CMSG_FIRSTHDR(&knock.message) : nullptr; header != nullptr;
       header = CMSG_NXTHDR(&knock.message, header)) {
    const auto bytes = header->cmsg_len - CMSG_LEN(0);
    if (header->cmsg_type == SCM_CREDENTIALS && bytes == sizeof visitor.process)
      std::memcpy(&visitor.process, CMSG_DATA(header), bytes);
    for (std::size_t at = 0; header->cmsg_type == SCM_RIGHTS && at < bytes; at += sizeof(int)) {
      int number = 0;
      std::memcpy(&number, CMSG_DATA(header) + at, sizeof number);
      visitor.streams.emplace_back(number);
    }
  }
  return visitor;
}

bool knock_with_own_streams(const Descriptor& socket) {
  constexpr StreamNumbers kStreams{STDIN_FILENO, STDOUT_FILENO};
  for (const int stream : kStreams) ::fcntl(stream, F_SETFL, ::fcntl(stream, F_GETFL) | O_NONBLOCK);
  Knock knock;
  const cmsghdr header{
      .cmsg_len = CMSG_LEN(sizeof kStreams), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(knock.control.data(), &header, sizeof header);
  std::memcpy(&knock.control.at(CMSG_LEN(0)), kStreams.data(), sizeof kStreams);
  knock.message.msg_controllen = CMSG_SPACE(sizeof kStreams);
  return ::sendmsg(socket.get(), &knock.message, MSG_NOSIGNAL) == 1;
}

}  // namespace

Doorway::Doorway() {
  if (is_on_host()) {
    listener_ = Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
    return;
  }
  listener_ = Descriptor(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!at_doorway(::bind, listener_) || ::listen(listener_.get(), kMostCallers) != 0) {
    refuse_with_errno("cannot listen");
  }
}

void Doorway::watch(std::vector<pollfd>& descriptors) const {
  descriptors.push_back({.fd = listener_.get(), .events = POLLIN});
  for (const auto& caller : callers_) descriptors.push_back({.fd = caller.get(), .events = POLLIN});
}

void Doorway::accept_caller() {
  Descriptor caller(::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!caller) return;
  if (!is_on_host()) pass_credentials(caller);
  if (callers_.size() == kMostCallers) callers_.pop_front();
  callers_.push_back(std::move(caller));
}

std::vector<Passage> Doorway::admit() {
  std::vector<Passage> passages;
  for (auto& caller : std::exchange(callers_, {})) {
    if (is_on_host()) {
      passages.push_back({Descriptor(::fcntl(caller.get(), F_DUPFD_CLOEXEC, 0)), std::move(caller)});
    } else if (auto visitor = answer_knock(caller); !visitor) {
      callers_.push_back(std::move(caller));
    } else if (auto& streams = visitor->streams; is_relay(visitor->process) && streams.size() == 2) {
      passages.push_back(
          {std::move(streams[0]), std::move(streams[1]), std::move(caller), visitor->process.pid});
    }
  }
  return passages;
}

void Doorway::close() {
  listener_ = Descriptor();
  callers_.clear();
}

Descriptor hold_on_to_sandbox() {
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  return at_doorway(::connect, socket, Whose::sandboxes) ? std::move(socket) : Descriptor();
}

Descriptor enter_doorway() {
  // The container may have only just started.
  const auto deadline = Clock::now() + std::chrono::seconds(5);
  while (true) {
    Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (at_doorway(::connect, socket)) {
      pass_credentials(socket);
      if (knock_with_own_streams(socket)) return socket;
    }
    if (Clock::now() > deadline) refuse_with_errno("cannot reach process 1");
    ::usleep(2000);
  }
}

}  // namespace sandbox::guest

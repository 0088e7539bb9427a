#include "guest/bridge.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <list>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <sys/resource.h>

#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

/// `call` is `bind` or `connect`.
Descriptor socket_at(int (*call)(int, const sockaddr*, socklen_t), int family, std::uint16_t port) {
  const int yes = 1;
  Descriptor socket(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (socket.get() < 0) return socket;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  const sockaddr_in old{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const sockaddr_in6 wide{.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
  const int result = family == AF_INET
                         ? call(socket.get(), reinterpret_cast<const sockaddr*>(&old), sizeof old)
                         : call(socket.get(), reinterpret_cast<const sockaddr*>(&wide), sizeof wide);
  return result == 0 || errno == EINPROGRESS ? std::move(socket) : Descriptor();
}

Descriptor listen_on_loopback(int family, std::uint16_t port) {
  auto socket = socket_at(::bind, family, port);
  return socket && ::listen(socket.get(), SOMAXCONN) == 0 ? std::move(socket) : Descriptor();
}

/// One direction of a connection. It reads no more until what it has read is sent.
class Lane {
 public:
  enum class State { open, ended, broken };

  Lane(const Descriptor& from, const Descriptor& to) : from_(from.get()), to_(to.get()) {}

  State state() const { return state_; }

  pollfd awaited() const {
    if (state_ != State::open) return {.fd = -1};
    return unsent_.empty() ? pollfd{.fd = from_, .events = POLLIN} : pollfd{.fd = to_, .events = POLLOUT};
  }

  /// Gives whether it has sent anything.
  bool advance() {
    if (state_ == State::open && unsent_.empty()) receive();
    if (state_ != State::open || unsent_.empty()) return false;
    const auto count = ::send(to_, unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN) state_ = State::broken;
    if (count > 0) unsent_.erase(0, static_cast<std::size_t>(count));
    return count > 0;
  }

 private:
  void receive() {
    static std::array<char, 65536> block;
    const auto count = ::read(from_, block.data(), block.size());
    if (count > 0) {
      unsent_.assign(block.data(), static_cast<std::size_t>(count));
    } else if (count == 0) {
      state_ = State::ended;
      ::shutdown(to_, SHUT_WR);
    } else if (errno != EAGAIN) {
      state_ = State::broken;
    }
  }

  int from_;
  int to_;
  std::string unsent_;
  State state_ = State::open;
};

struct Crossing {
  /// Gives whether it is to be closed now. If one side has broken off, the other gets a reset too.
  bool wind_up() {
    if (std::ranges::count(lanes, Lane::State::broken, &Lane::state) == 0)
      return std::ranges::count(lanes, Lane::State::open, &Lane::state) == 0;
    // A peer may answer and leave before it has read all.
    for (auto& lane : lanes) {
      while (lane.advance()) continue;
    }
    const linger at_once{.l_onoff = 1, .l_linger = 0};
    for (const int end : {client.get(), service.get()})
      ::setsockopt(end, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    return true;
  }

  Descriptor client;
  Descriptor service;
  std::array<Lane, 2> lanes{Lane(client, service), Lane(service, client)};
};

/// One process for all connections, so that a large pool does not use up the service's limit on processes.
class Bridge {
 public:
  explicit Bridge(std::uint16_t port) : port_(port) {
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
    most_crossings_ = files.rlim_max / 2 - kListeners.size();
  }

  [[noreturn]] void serve() {
    for (std::vector<pollfd> awaited;; awaited.clear()) {
      for (const auto& crossing : crossings_) {
        for (const auto& lane : crossing.lanes) awaited.push_back(lane.awaited());
      }
      for (const int listener : kListeners)
        awaited.push_back({.fd = crossings_.size() < most_crossings_ ? listener : -1, .events = POLLIN});
      wait(awaited);
      auto state = awaited.begin();
      for (auto& crossing : crossings_) {
        for (auto& lane : crossing.lanes) {
          if ((state++)->revents != 0) lane.advance();
        }
      }
      crossings_.remove_if(std::mem_fn(&Crossing::wind_up));
      for (; state != awaited.end(); ++state) {
        if (state->revents != 0) admit(state->fd);
      }
    }
  }

  static constexpr std::array kListeners{STDIN_FILENO, STDOUT_FILENO};

 private:
  /// Falling asleep and being woken takes as long as a quick query. So while messages follow each other
  /// closely, it stays awake between them, and gives way to whatever else wants the core.
  void wait(std::vector<pollfd>& awaited) {
    constexpr std::chrono::microseconds kClosely{150};
    const auto soon = Clock::now() + kClosely;
    for (; is_lively_ && Clock::now() < soon; ::sched_yield()) {
      if (::poll(awaited.data(), awaited.size(), 0) > 0) return;
    }
    ::poll(awaited.data(), awaited.size(), -1);
    is_lively_ = Clock::now() < soon;
  }

  void admit(int listener) {
    Descriptor client(::accept4(listener, nullptr, nullptr, SOCK_NONBLOCK));
    auto service = client ? socket_at(::connect, AF_INET, port_) : Descriptor();
    if (service) crossings_.push_back({std::move(client), std::move(service)});
  }

  std::uint16_t port_;
  std::size_t most_crossings_ = 0;
  std::list<Crossing> crossings_;
  bool is_lively_ = false;
};

}  // namespace

void open_bridge(const wire::Neighbours::Bridge& bridge) {
  const auto four = listen_on_loopback(AF_INET, bridge.from);
  if (!four) refuse_with_errno("cannot open port " + std::to_string(bridge.from));
  // Some clients take `localhost` for this alone.
  const auto six = listen_on_loopback(AF_INET6, bridge.from);
  const pid_t child = ::fork();
  if (child < 0) refuse_with_errno("cannot start a process");
  if (child > 0) return;
  ::dup2(four.get(), Bridge::kListeners[0]);
  ::dup2((six ? six : four).get(), Bridge::kListeners[1]);
  close_all_after(STDERR_FILENO);
  Bridge(bridge.to).serve();
}

}  // namespace sandbox::guest

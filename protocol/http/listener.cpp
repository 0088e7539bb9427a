#include "protocol/http/listener.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>

#include "core/base/log.hpp"
#include "core/os/memory.hpp"
#include "core/os/sockets.hpp"

namespace sandbox::protocol::http {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMaxRefusedKept = 64;
/// Time enough for a new connection's request to arrive.
constexpr auto kSafeFromEviction = 1s;

const os::Bell& stop_bell() {
  static const os::Bell bell;
  return bell;
}

void stop_listening(int /*signal*/) {
  const int saved = errno;
  stop_bell().ring();
  errno = saved;
}

void set_option(int socket, int level, int name, int value) {
  ::setsockopt(socket, level, name, &value, sizeof value);
}

bool is_loopback(const sockaddr& address) {
  if (address.sa_family == AF_INET) {
    return ntohl(reinterpret_cast<const sockaddr_in&>(address).sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
  }
  return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6&>(address).sin6_addr);
}

std::string without_brackets(const std::string& host) {
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

Descriptor bind_socket(const Options& options) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const auto port = std::to_string(options.port);
  if (const int failure =
          ::getaddrinfo(without_brackets(options.host).c_str(), port.c_str(), &hints, &found)) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("The host '{}' has no address: {}. Give --host one of this machine's, such as 127.0.0.1.",
                    options.host, ::gai_strerror(failure)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  // One address only, or a second server would take the next. IPv4 is the one that is always there.
  const auto* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found;

  if (!is_loopback(*chosen->ai_addr) && !options.auth_token && !options.allow_unauthenticated) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("'{}' is not a loopback address, so others could run commands here. Set "
                    "SANDBOX_MCP_AUTH_TOKEN, or pass --allow-unauthenticated if something else guards it.",
                    options.host));
  }
  auto socket = os::open_socket(chosen->ai_family);
  if (socket) os::allow_recent_port(socket.get());
  if (!socket || ::bind(socket.get(), chosen->ai_addr, chosen->ai_addrlen) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0) {
    const int failure = errno;
    throw std::runtime_error(
        fmt::format("Cannot listen on port {} of {}: {}. {}", port, options.host, std::strerror(failure),
                    failure == EADDRINUSE ? "Stop the server that has it, or pick another --port."
                                          : "Pick another --host or --port."));
  }
  return socket;
}

std::string origin_of(int socket, const Options& options) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXSERV> port{};
  ::getsockname(socket, address, &size);
  ::getnameinfo(address, size, nullptr, 0, port.data(), port.size(), NI_NUMERICSERV);
  const auto host = without_brackets(options.host);
  return fmt::format("http://{}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]",
                     port.data());
}

}  // namespace

Listener::Listener(const Options& options)
    : options_(options),
      socket_(bind_socket(options)),
      origin_(origin_of(socket_.get(), options)),
      // The rest are for calls.
      service_{.streams = Quota(options.max_connections * 3 / 4),
               .logs_requests = options.logs_http_requests} {
  return_large_blocks();
  // A signal's handler could not make it.
  stop_bell();
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, stop_listening);
}

std::uint16_t Listener::port() const {
  return static_cast<std::uint16_t>(std::stoi(origin_.substr(origin_.rfind(':') + 1)));
}

void Listener::serve(std::function<void(Exchange&)> handle, const std::function<void()>& tend) {
  service_.handle = std::move(handle);
  auto last_tended = Clock::now();
  while (true) {
    std::array watched{pollfd{.fd = socket_.get(), .events = POLLIN},
                       pollfd{.fd = stop_bell().descriptor(), .events = POLLIN}};
    ::poll(watched.data(), watched.size(), 60'000);
    if (watched.back().revents != 0) {
      socket_ = {};
      return;
    }
    if (auto socket = os::accept_connection(socket_.get()); socket) {
      admit(std::move(socket));
    } else if (errno != EAGAIN && errno != EINTR) {
      log::warning("accept_failed", {{"reason", std::strerror(errno)}});
      std::this_thread::sleep_for(100ms);
    }
    if (Clock::now() - last_tended < 1min) continue;
    last_tended = Clock::now();
    refused_.clear();
    tend();
  }
}

void Listener::admit(Descriptor socket) {
  os::never_block(socket);
  set_option(socket.get(), IPPROTO_TCP, TCP_NODELAY, 1);
  const auto connection =
      std::make_shared<Connection>(std::move(socket), std::chrono::seconds(options_.read_timeout_seconds));
  if (take_seat()) {
    try {
      return std::thread([this, connection] { converse(*connection); }).detach();
    } catch (const std::system_error& error) {
      log::warning("thread_not_started", {{"reason", error.what()}});
      const std::scoped_lock lock(mutex_);
      --seats_taken_;
    }
  }
  connection->refuse("503 Service Unavailable",
                     "Too many connections are open. Try again, or raise SANDBOX_MCP_MAX_CONNECTIONS.");
  refused_.push_back(connection);
  if (refused_.size() > kMaxRefusedKept) refused_.pop_front();
}

bool Listener::take_seat() {
  const std::scoped_lock lock(mutex_);
  if (seats_taken_ < options_.max_connections) {
    ++seats_taken_;
    return true;
  }
  // Idle and slow connections, which need no token, must not keep out one that has work.
  const auto oldest = std::ranges::min_element(waiting_, {}, [](const auto& entry) { return entry.second; });
  if (oldest == waiting_.end() || Clock::now() - oldest->second < kSafeFromEviction) return false;
  ::shutdown(oldest->first, SHUT_RDWR);
  waiting_.erase(oldest);
  return true;
}

std::optional<Connection::Head> Listener::await_head(Connection& connection) {
  std::unique_lock lock(mutex_);
  waiting_[connection.socket()] = Clock::now();
  lock.unlock();
  const auto head = connection.await_head();
  lock.lock();
  return waiting_.erase(connection.socket()) == 1 ? std::optional(head) : std::nullopt;
}

void Listener::converse(Connection& connection) {
  using enum Connection::Head;
  try {
    std::optional<Connection::Head> head;
    answer_requests(connection, service_, [&] { return (head = await_head(connection)) == complete; });
    if (!head) return;
    if (head == too_large) {
      connection.refuse("431 Request Header Fields Too Large",
                        fmt::format("The headers are larger than {}. Send fewer.",
                                    format_byte_size(Connection::kMaxHeadBytes)));
    }
    if (head == too_slow) {
      connection.refuse("408 Request Timeout",
                        fmt::format("The headers did not arrive within {} s. Send them at once.",
                                    options_.read_timeout_seconds));
    }
    if (head != absent) connection.linger();
  } catch (const std::exception& bug) {
    log::error("unexpected_exception", {{"reason", bug.what()}});
  }
  const std::scoped_lock lock(mutex_);
  waiting_.erase(connection.socket());
  --seats_taken_;
}

}  // namespace sandbox::protocol::http

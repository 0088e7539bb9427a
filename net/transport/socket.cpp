#include "net/transport/socket.hpp"

#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "core/base/text.hpp"
#include "core/os/files.hpp"
#include "core/os/sockets.hpp"

namespace sandbox::net {
namespace {

using Clock = std::chrono::steady_clock;

std::string text_of(int error) { return std::generic_category().message(error); }

/// Invalid, with errno set, if it fails.
Descriptor dial(const sockaddr* address, socklen_t size, Clock::time_point deadline) {
  auto socket = os::open_socket(address->sa_family);
  if (!socket || ::connect(socket.get(), address, size) == 0) return socket;
  if (errno != EINPROGRESS) return {};
  pollfd writable{.fd = socket.get(), .events = POLLOUT};
  int ready = -1;
  while (ready < 0) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    ready = ::poll(&writable, 1, std::max(0, static_cast<int>(left)));
  }
  int error = ETIMEDOUT;
  socklen_t error_size = sizeof error;
  if (ready > 0) ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &error_size);
  errno = error;
  return error == 0 ? std::move(socket) : Descriptor();
}

Descriptor dial_path(const std::string& path, Clock::time_point deadline) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) throw TransportError(text_of(ENAMETOOLONG));
  path.copy(address.sun_path, path.size());
  auto socket = dial(reinterpret_cast<const sockaddr*>(&address), sizeof address, deadline);
  if (!socket) throw TransportError(text_of(errno));
  return socket;
}

Descriptor dial_host(const Endpoint& endpoint, Clock::time_point deadline) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = ::getaddrinfo(endpoint.address.c_str(), endpoint.port.c_str(), &hints, &first)) {
    throw TransportError(::gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> found(first, ::freeaddrinfo);
  for (const auto* next = first; next != nullptr; next = next->ai_next) {
    // An address that swallows packets must leave time for the others.
    const auto share = (deadline - Clock::now()) / (next->ai_next != nullptr ? 2 : 1);
    if (auto socket = dial(next->ai_addr, next->ai_addrlen, Clock::now() + share)) {
      const int on = 1;
      ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      // So that a peer that has vanished is noticed, and no firewall forgets a quiet stream.
      os::probe_when_quiet(socket.get(), 60);
      return socket;
    }
  }
  throw TransportError(text_of(errno));
}

}  // namespace

Socket::Socket(const Endpoint& endpoint, std::chrono::seconds timeout) {
  const auto deadline = Clock::now() + timeout;
  if (endpoint.through) {
    start(*endpoint.through);
    return;
  }
  descriptor_ = endpoint.port.empty() ? dial_path(endpoint.address, deadline) : dial_host(endpoint, deadline);
  if (endpoint.tls) session_ = endpoint.tls->begin(descriptor(), endpoint.address);
}

Socket::Socket(Descriptor connected) : descriptor_(std::move(connected)) { os::never_block(descriptor_); }

void Socket::end_output() {
  if (session_) SSL_shutdown(session_.get());
  ::shutdown(descriptor(), SHUT_WR);
}

void Socket::start(const os::Program& program) try {
  auto [ours, theirs] = os::open_socket_pair();
  if (!ours) throw os::not_started(errno);
  descriptor_ = std::move(ours);
  os::never_block(descriptor_);
  auto [errors, their_errors] = os::open_pipe();
  if (!errors) throw os::not_started(errno);
  // Nobody reads it while the program runs, so a flood is dropped.
  os::never_block(their_errors);
  os::never_block(errors);
  program_errors_ = std::move(errors);
  program_ = std::make_unique<os::ChildProcess>(program, theirs.get(), theirs.get(), their_errors.get());
} catch (const os::HelperError& error) {
  throw TransportError(fmt::format("{} {}", program.argv.at(0), error.what()));
}

Socket::Step Socket::read(std::span<char> room) {
  if (!session_) return after_plain(::recv(descriptor(), room.data(), room.size(), 0), Step::needs_input);
  std::size_t count = 0;
  ERR_clear_error();
  const int result = SSL_read_ex(session_.get(), room.data(), room.size(), &count);
  return after_tls(result, count);
}

Socket::Step Socket::write(std::string_view bytes) {
  if (!session_) {
    return after_plain(::send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL), Step::needs_room);
  }
  std::size_t count = 0;
  ERR_clear_error();
  const int result = SSL_write_ex(session_.get(), bytes.data(), bytes.size(), &count);
  return after_tls(result, count);
}

Socket::Step Socket::after_plain(ssize_t count, Step::Outcome if_blocked) {
  if (count > 0) return {Step::moved, static_cast<std::size_t>(count)};
  if (count == 0) return {Step::ended};
  if (errno == EAGAIN || errno == EINTR) return {if_blocked};
  failure_ = text_of(errno);
  return {Step::failed};
}

Socket::Step Socket::after_tls(int result, std::size_t count) {
  if (result == 1) return {Step::moved, count};
  const int cause = errno;
  const int error = SSL_get_error(session_.get(), result);
  if (error == SSL_ERROR_WANT_READ) return {Step::needs_input};
  if (error == SSL_ERROR_WANT_WRITE) return {Step::needs_room};
  if (error == SSL_ERROR_ZERO_RETURN) return {Step::ended};
  // An alert that is read after a write has failed says more than the write did.
  if (error == SSL_ERROR_SSL && !failure_.starts_with("TLS")) failure_ = tls_failure(*session_);
  if (failure_.empty()) failure_ = text_of(cause);
  return {Step::failed};
}

std::string Socket::complaint() const {
  if (!program_errors_) return failure_;
  std::array<char, 4096> more{};
  const auto count = ::read(program_errors_.get(), more.data(), more.size() - program_said_.size());
  if (count > 0) program_said_.append(more.data(), static_cast<std::size_t>(count));
  const auto text = trim(program_said_);
  // The verdict comes last, after any banner.
  const auto last_line = trim(text.substr(text.rfind('\n') + 1));
  return last_line.empty() ? failure_ : printable(abbreviate(last_line, 300));
}

}  // namespace sandbox::net

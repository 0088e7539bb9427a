#include "protocol/http/connection.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include "core/base/text.hpp"
#include "core/os/socket_peer.hpp"
#include "core/os/sockets.hpp"

namespace sandbox::protocol::http {
namespace {

constexpr auto kLingerTime = std::chrono::seconds(2);
constexpr std::string_view kLineEnd = "\r\n";
constexpr std::string_view kHeadEnd = "\r\n\r\n";

bool should_retry() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

std::string Connection::remote_address() const {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXHOST> text{};
  if (::getpeername(socket(), address, &size) == 0) {
    ::getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  }
  return text.data();
}

bool Connection::is_own_users() {
  is_own_users_ = is_own_users_ || is_peer_own_user(socket());
  return is_own_users_;
}

bool Connection::wait_for(short event, Clock::time_point deadline) const {
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) return false;
    pollfd watched{.fd = socket(), .events = event};
    if (::poll(&watched, 1, static_cast<int>(std::min<std::int64_t>(left, 60'000))) > 0) return true;
  }
}

ssize_t Connection::receive() {
  buffer_.erase(0, std::exchange(consumed_, 0));
  std::array<char, 16 * kKiB> block;
  while (wait_for(POLLIN, deadline_)) {
    const auto count = ::recv(socket(), block.data(), block.size(), 0);
    if (count > 0) buffer_.append(block.data(), static_cast<std::size_t>(count));
    if (count >= 0 || !should_retry()) return count;
  }
  has_timed_out_ = true;
  return -1;
}

Connection::Head Connection::await_head() {
  buffer_.erase(0, std::exchange(consumed_, 0));
  deadline_ = Clock::now() + patience_;
  if (has_failed_ || (buffer_.empty() && receive() <= 0)) return Head::absent;
  deadline_ = Clock::now() + patience_;
  // Some clients end a body with a line break that its length does not count.
  if (buffer_.starts_with(kLineEnd)) buffer_.erase(0, kLineEnd.size());
  auto end = buffer_.find(kHeadEnd);
  while (end == std::string::npos && buffer_.size() <= kMaxHeadBytes) {
    const auto searched = buffer_.size() - std::min(buffer_.size(), kHeadEnd.size());
    if (receive() <= 0) return has_timed_out_ && !buffer_.empty() ? Head::too_slow : Head::absent;
    end = buffer_.find(kHeadEnd, searched);
  }
  if (end > kMaxHeadBytes) return Head::too_large;
  head_ = buffer_.substr(0, end);
  return Head::complete;
}

std::optional<std::string> Connection::header(std::string_view name) const {
  const auto wanted = to_lower(name);
  const std::string_view head = head_;
  std::optional<std::string> values;
  for (auto start = head.find(kLineEnd); start != std::string_view::npos;
       start = head.find(kLineEnd, start)) {
    start += kLineEnd.size();
    const auto line = head.substr(start, head.find(kLineEnd, start) - start);
    if (line.find(':') != name.size() || to_lower(line.substr(0, name.size())) != wanted) continue;
    values = (values ? *values + ", " : "") + std::string(trim(line.substr(name.size() + 1)));
  }
  return values;
}

ssize_t Connection::read(char* into, std::size_t size) {
  if (consumed_ == buffer_.size()) {
    if (const auto count = receive(); count <= 0) return count;
  }
  const auto count = buffer_.copy(into, size, consumed_);
  consumed_ += count;
  return static_cast<ssize_t>(count);
}

bool Connection::write(std::string_view bytes) {
  while (!bytes.empty() && !has_failed_) {
    const auto count = ::send(socket(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    if (count < 0) has_failed_ = !should_retry() || !wait_for(POLLOUT, Clock::now() + patience_);
  }
  return !has_failed_;
}

bool Connection::is_gone() const { return has_failed_ || os::has_peer_closed(socket()); }

void Connection::refuse(std::string_view status, std::string_view reason) {
  const auto body = fmt::format(R"({{"error":"{}"}})", reason);
  write(
      fmt::format("HTTP/1.1 {}\r\nConnection: close\r\nContent-Type: application/json\r\n"
                  "X-Content-Type-Options: nosniff\r\nContent-Length: {}\r\n\r\n{}",
                  status, body.size(), body));
  ::shutdown(socket(), SHUT_WR);
}

void Connection::linger() {
  if (has_failed_) return;
  ::shutdown(socket(), SHUT_WR);
  deadline_ = Clock::now() + kLingerTime;
  while (receive() > 0) consumed_ = buffer_.size();
}

}  // namespace sandbox::protocol::http

#include "guest/tunnels.hpp"

#include <array>
#include <deque>

#include <netinet/in.h>
#include <netinet/tcp.h>

namespace sandbox::guest {
namespace {

using wire::FrameType;

template <class Value>
void set_option(const Descriptor& socket, int level, int name, Value value) {
  ::setsockopt(socket.get(), level, name, &value, sizeof value);
}

Descriptor open_socket(int family) {
  return Descriptor(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

int dial_loopback(const Descriptor& socket, int family, std::uint16_t port) {
  if (!socket) return -1;
  const sockaddr_in four{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
  return family == AF_INET ? ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&four), sizeof four)
                           : ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&six), sizeof six);
}

std::string connect_request(const std::string& target) {
  return "CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n\r\n";
}

class Listening : public Stream {
 public:
  Listening(ProxyPort& proxy, bool is_stand_in) : proxy_(proxy) {
    proxy_.listeners.emplace(is_stand_in, this);
  }
  ~Listening() override {
    std::erase_if(proxy_.announced, [this](const auto& entry) { return entry.second.first == this; });
    std::erase_if(proxy_.listeners, [this](const auto& entry) { return entry.second == this; });
  }

  void watch(std::vector<pollfd>& descriptors, bool may_produce) const override {
    if (may_produce && is_first()) proxy_.entrances.watch(descriptors);
  }

  std::optional<Output> produce() override {
    if (!is_first()) return std::nullopt;
    auto arrival = proxy_.entrances.accept();
    if (!arrival && !proxy_.own_connections.empty()) {
      arrival = std::move(proxy_.own_connections.front());
      proxy_.own_connections.pop_front();
    }
    if (!arrival) return std::nullopt;
    proxy_.announced[++proxy_.last_number] = {this, std::move(*arrival)};
    return Output{FrameType::data, wire::encode(proxy_.last_number)};
  }

  bool keeps_awake() const override { return false; }

 private:
  bool is_first() const { return proxy_.listeners.begin()->second == this; }

  ProxyPort& proxy_;
};

class Tunnel : public Stream {
 public:
  explicit Tunnel(Arrival arrival)
      : socket_(std::move(arrival.socket)), target_(std::move(arrival.target)), is_connected_(true) {
    send_at_once();
  }
  explicit Tunnel(std::uint16_t port) : port_(port) { dial_next(); }
  ~Tunnel() override {
    // A reset, so that a download that was cut short does not pass for a whole one.
    if (!has_input_ended_) set_option(socket_, SOL_SOCKET, SO_LINGER, linger{.l_onoff = 1, .l_linger = 0});
  }

  void receive(const wire::Frame& frame) override {
    if (frame.type == FrameType::data) proxy_reply_ ? take_reply(frame.payload) : take_input(frame.payload);
    if (frame.type == FrameType::acknowledge && unacknowledged_ > 0) --unacknowledged_;
  }

  std::size_t backlog() const override { return input_.size(); }

  void watch(std::vector<pollfd>& descriptors, bool may_produce) const override {
    const int events =
        (!is_connected_ || !input_.empty() ? POLLOUT : 0) | (may_produce && may_read() ? POLLIN : 0);
    if (events != 0) descriptors.push_back({.fd = socket_.get(), .events = static_cast<short>(events)});
  }

  void tend() override {
    if (!is_connected_) check_connection();
    while (is_connected_ && !input_.empty() && write(input_.front())) input_.pop_front();
    // Only now, since a peer may answer and leave before it has read all.
    if (has_peer_left_ && has_output_ended_) throw Refusal(kCutOff);
  }

  std::optional<Output> produce() override {
    if (!target_.empty()) {
      proxy_reply_.emplace();
      ++unacknowledged_;
      return Output{FrameType::data, connect_request(std::exchange(target_, {}))};
    }
    if (!may_read()) return std::nullopt;
    static std::array<char, wire::kChunkBytes> block;
    const auto count = ::read(socket_.get(), block.data(), block.size());
    if (count < 0 && errno != EAGAIN) throw Refusal(kCutOff);
    if (count < 0) return std::nullopt;
    has_output_ended_ = count == 0;
    ++unacknowledged_;
    return Output{FrameType::data, std::string(block.data(), static_cast<std::size_t>(count))};
  }

  bool keeps_awake() const override { return false; }

 private:
  static constexpr const char* kCutOff = "the connection was cut off";

  bool may_read() const {
    return is_connected_ && !proxy_reply_ && !has_output_ended_ && unacknowledged_ < wire::kTunnelWindow;
  }
  void send_at_once() const { set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1); }

  /// Most of a download goes straight on, with no copy.
  void take_input(std::string_view chunk) {
    const bool may_send = is_connected_ && input_.empty() && !chunk.empty();
    const auto count = may_send ? ::send(socket_.get(), chunk.data(), chunk.size(), MSG_NOSIGNAL) : 0;
    has_peer_left_ |= count < 0 && errno != EAGAIN;
    if (count > 0) chunk.remove_prefix(static_cast<std::size_t>(count));
    if (!may_send || !chunk.empty()) input_.emplace_back(chunk);
  }

  /// The program knows of no proxy, so it gets only what follows the reply, or a reset.
  void take_reply(const std::string& chunk) {
    constexpr std::string_view kEndOfHead = "\r\n\r\n";
    const auto reply = proxy_reply_.value() += chunk;
    const auto end = reply.find(kEndOfHead);
    if (end == std::string::npos && !chunk.empty()) return;
    if (end == std::string::npos || !reply.starts_with("HTTP/1.1 200")) throw Refusal(kCutOff);
    proxy_reply_.reset();
    if (auto rest = reply.substr(end + kEndOfHead.size()); !rest.empty()) input_.push_back(std::move(rest));
  }

  /// A server that binds `localhost` may have taken either address.
  void dial_next() {
    while (!families_.empty()) {
      const int family = families_.back();
      families_.pop_back();
      socket_ = open_socket(family);
      if (dial_loopback(socket_, family, port_) == 0 || errno == EINPROGRESS) return send_at_once();
    }
    throw Refusal("nothing listens there", wire::Failure::Kind::missing);
  }

  void check_connection() {
    pollfd state{.fd = socket_.get(), .events = POLLOUT};
    if (::poll(&state, 1, 0) <= 0) return;
    is_connected_ = (state.revents & POLLERR) == 0;
    if (!is_connected_) dial_next();
  }

  /// Returns whether the chunk is done with.
  bool write(std::string& chunk) {
    if (chunk.empty()) {
      ::shutdown(socket_.get(), SHUT_WR);
      has_input_ended_ = true;
      return true;
    }
    const auto count = ::send(socket_.get(), chunk.data(), chunk.size(), MSG_NOSIGNAL);
    has_peer_left_ |= count < 0 && errno != EAGAIN;
    if (count > 0) chunk.erase(0, static_cast<std::size_t>(count));
    return has_peer_left_ || chunk.empty();
  }

  Descriptor socket_;
  /// Until the proxy has been asked for it.
  std::string target_;
  /// While that answer comes in.
  std::optional<std::string> proxy_reply_;
  std::uint16_t port_ = 0;
  std::vector<int> families_{AF_INET6, AF_INET};
  std::deque<std::string> input_;
  std::size_t unacknowledged_ = 0;
  bool is_connected_ = false;
  bool has_input_ended_ = false;
  bool has_output_ended_ = false;
  bool has_peer_left_ = false;
};

}  // namespace

Descriptor ProxyPort::ask_for(const std::string& target) {
  constexpr std::size_t kMostWaiting = 32;
  std::array<int, 2> ends{};
  if (listeners.empty() || own_connections.size() >= kMostWaiting ||
      ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return {};
  }
  own_connections.push_back({.socket = Descriptor(ends[0])});
  write_all(ends[1], connect_request(target));
  return Descriptor(ends[1]);
}

std::unique_ptr<Stream> start_listen(ProxyPort& proxy, bool is_stand_in) {
  return std::make_unique<Listening>(proxy, is_stand_in);
}

std::unique_ptr<Stream> start_accept(ProxyPort& proxy, std::uint32_t number) {
  auto connection = proxy.announced.extract(number);
  if (!connection) throw Refusal("no such connection is waiting");
  return std::make_unique<Tunnel>(std::move(connection.mapped().second));
}

std::unique_ptr<Stream> start_connect(std::uint16_t port) { return std::make_unique<Tunnel>(port); }

}  // namespace sandbox::guest

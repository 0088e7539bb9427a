#include "guest/tunnels.hpp"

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

/// `call` is `bind` or `connect`.
template <class Call>
int at_loopback(Call call, const Descriptor& socket, int family, std::uint16_t port) {
  if (!socket) return -1;
  const sockaddr_in four{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
  return family == AF_INET ? call(socket.get(), reinterpret_cast<const sockaddr*>(&four), sizeof four)
                           : call(socket.get(), reinterpret_cast<const sockaddr*>(&six), sizeof six);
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
    if (may_produce && is_first()) descriptors.push_back({.fd = proxy_.socket.get(), .events = POLLIN});
  }

  std::optional<Output> produce() override {
    if (!is_first()) return std::nullopt;
    Descriptor peer(::accept4(proxy_.socket.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!peer) return std::nullopt;
    proxy_.announced[++proxy_.last_number] = {this, std::move(peer)};
    return Output{FrameType::data, wire::encode(proxy_.last_number)};
  }

  bool keeps_awake() const override { return false; }

 private:
  bool is_first() const { return proxy_.listeners.begin()->second == this; }

  ProxyPort& proxy_;
};

class Tunnel : public Stream {
 public:
  explicit Tunnel(Descriptor socket) : socket_(std::move(socket)), is_connected_(true) { send_at_once(); }
  explicit Tunnel(std::uint16_t port) : port_(port) { dial_next(); }
  ~Tunnel() override {
    // A reset, so that a download that was cut short does not pass for a whole one.
    if (!has_input_ended_) set_option(socket_, SOL_SOCKET, SO_LINGER, linger{.l_onoff = 1, .l_linger = 0});
  }

  void receive(const wire::Frame& frame) override {
    if (frame.type == FrameType::data) input_.push_back(frame.payload);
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
    return is_connected_ && !has_output_ended_ && unacknowledged_ < wire::kTunnelWindow;
  }
  void send_at_once() const { set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1); }

  /// A server that binds `localhost` may have taken either address.
  void dial_next() {
    while (!families_.empty()) {
      const int family = families_.back();
      families_.pop_back();
      socket_ = open_socket(family);
      if (at_loopback(::connect, socket_, family, port_) == 0 || errno == EINPROGRESS) return send_at_once();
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

void ProxyPort::open() {
  if (socket) return;
  auto fresh = open_socket(AF_INET);
  set_option(fresh, SOL_SOCKET, SO_REUSEADDR, 1);
  if (at_loopback(::bind, fresh, AF_INET, wire::kProxyPort) != 0 || ::listen(fresh.get(), SOMAXCONN) != 0) {
    refuse_with_errno("cannot listen as a proxy on port " + std::to_string(wire::kProxyPort));
  }
  socket = std::move(fresh);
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

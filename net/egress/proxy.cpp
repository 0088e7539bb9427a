#include "net/egress/proxy.hpp"

#include <deque>
#include <thread>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/os/sockets.hpp"
#include "core/policy/addresses.hpp"
#include "core/policy/downloads.hpp"
#include "net/channel/tunnel.hpp"
#include "net/egress/dialler.hpp"
#include "net/egress/downloads/session.hpp"
#include "net/egress/proxy_request.hpp"
#include "net/egress/proxy_response.hpp"
#include "net/egress/tls_hello.hpp"

namespace sandbox::net {
namespace {

using wire::FrameType;

/// Further ones wait. With the tunnels' window, this bounds what a sandbox can make the server hold.
constexpr std::size_t kMaxConnections = 128;
constexpr std::size_t kMaxHelloBytes = 32 * kKiB;

/// A clause, unless the hello is for the host that was allowed. Many hosts share one address.
std::optional<std::string> objection_to(const TlsHello& hello, const Destination& destination) {
  if (hello.state != TlsHello::State::whole) return "its tunnel did not begin with a TLS hello";
  if (!hello.server_name) {
    return parse_ip(destination.bare_host()) ? std::nullopt : std::optional("its TLS hello named no server");
  }
  if (hello.server_name == destination.host || hello.server_name == destination.host + ".")
    return std::nullopt;
  return fmt::format("its TLS hello named another server, '{}'",
                     printable(abbreviate(*hello.server_name, 100)));
}

constexpr const char* kTunnelOpened = "HTTP/1.1 200 Connection established\r\n\r\n";

class Connection : public Reviewed, public std::enable_shared_from_this<Connection> {
 public:
  /// It holds `slot` until the tunnel has closed and nothing is being dialled or fetched for it.
  Connection(std::shared_ptr<Gateway> gateway, std::shared_ptr<Tunnel> tunnel, std::shared_ptr<void> slot)
      : gateway_(std::move(gateway)), tunnel_(std::move(tunnel)), slot_(std::move(slot)) {}

  void read_head() {
    tunnel_->receive([self = shared_from_this()](const std::string& bytes) {
      try {
        self->received_ += bytes;
        if (!self->request_.read_head(bytes)) return self->read_head();
        self->gateway_->refresh([self] { self->decide(); });
      } catch (const ProxyRequest::Bad& problem) {
        self->answer(
            proxy_answer("400 Bad Request", fmt::format("cannot pass this request on: {}", problem.what())));
      }
    });
  }

  void review(const NetworkRules& rules) override {
    if (rules.mode != mode_ || why_unreachable(destination_, rules, settings())) tunnel_->drop();
  }

 private:
  const Settings& settings() const { return gateway_->terms().settings; }

  void decide() {
    const auto rules = gateway_->rules();
    auto received = std::exchange(received_, {});
    mode_ = rules->mode;
    destination_ = request_.destination();
    if (const auto reason = why_unreachable(destination_, *rules, settings()))
      return turn_down({destination_, Passage::refused, *reason});
    gateway_->watch(weak_from_this());
    if (mode_ == NetworkMode::downloads)
      return hand_over(request_.is_connect() ? request_.take_unread() : std::move(received));
    if (request_.is_for_https()) {
      return turn_down(
          {destination_, Passage::failed, "this client does not use CONNECT for https, as curl does"});
    }
    dial(gateway_->io(),
         {.destination = destination_,
          .wants_tunnel = request_.is_connect(),
          .is_public_only = mode_ == NetworkMode::restricted},
         settings(), [self = shared_from_this()](Dialled dialled) {
           if (dialled.attempt.passage != Passage::allowed) return self->turn_down(dialled.attempt);
           self->dialled_ = std::move(dialled);
           self->record(self->dialled_.attempt, [self] { self->join(); });
         });
  }

  /// To a thread that reads each request.
  void hand_over(std::string unread) try {
    auto [ours, theirs] = os::open_socket_pair();
    if (!ours) throw std::system_error(errno, std::generic_category());
    const auto follow = [weak = weak_from_this(), &io = gateway_->io()](const Destination& next) {
      io.post([weak, next] {
        if (const auto self = weak.lock()) self->destination_ = next;
      });
    };
    DownloadClient client{std::move(theirs),
                          request_.is_connect() ? std::optional(destination_) : std::nullopt, follow};
    std::thread([gateway = gateway_, slot = slot_, client = std::move(client)]() mutable {
      serve_downloads(*gateway, std::move(client));
    }).detach();
    if (request_.is_connect()) tunnel_->send(kTunnelOpened);
    // The filter only keeps this alive, for reviews.
    tunnel_->join(std::move(ours), std::move(unread),
                  [self = shared_from_this()](std::string_view bytes) { return std::string(bytes); });
  } catch (const std::system_error&) {
    turn_down({destination_, Passage::failed, "the server has no thread or socket to spare"});
  }

  void record(const Attempt& attempt, std::function<void()> next) {
    gateway_->terms().record(
        attempt, [&io = gateway_->io(), next = std::move(next)]() mutable { io.post(std::move(next)); });
  }

  void turn_down(const Attempt& attempt) {
    record(attempt, [self = shared_from_this(), attempt] { self->answer(proxy_answer(attempt)); });
  }

  void answer(std::string response) {
    tunnel_->send(std::move(response));
    tunnel_->finish();
  }

  void join() {
    if (request_.is_connect()) {
      tunnel_->send(kTunnelOpened);
      if (!dialled_.greeting.empty()) tunnel_->send(std::move(dialled_.greeting));
    } else {
      held_ = request_.head_for(dialled_.upstream);
    }
    const auto filter = request_.is_connect() ? &Connection::pass_tunnelled : &Connection::pass_request;
    tunnel_->join(std::move(dialled_.socket), request_.take_unread(),
                  std::bind_front(filter, shared_from_this()),
                  std::bind_front(&Connection::pass_response, shared_from_this()));
  }

  std::string pass_response(std::string_view bytes) {
    return !request_.is_connect() || inner_ ? response_.pass(bytes) : std::string(bytes);
  }

  bool is_websocket() const {
    return response_.has_switched() && (inner_ ? *inner_ : request_).asks_for_websocket();
  }

  std::optional<std::string> pass_request(std::string_view bytes) try {
    if (is_websocket()) return std::string(bytes);
    return std::exchange(held_, {}) + request_.read_body(bytes);
  } catch (const ProxyRequest::Bad&) {
    tunnel_->drop();
    return std::nullopt;
  }

  /// Holds the first bytes back until they have shown whom they are for.
  std::optional<std::string> pass_tunnelled(std::string_view bytes) {
    if (is_checked_ || bytes.empty() || is_websocket()) return std::string(bytes);
    const auto& destination = request_.destination();
    if (!inner_ && held_.empty() && destination.port == 80 && !begins_tls(bytes.front()))
      inner_.emplace(destination);
    if (inner_) return pass_inner_request(bytes);
    held_ += bytes;
    if (destination.port == 443 || begins_tls(held_.front())) {
      const auto hello =
          begins_tls(held_.front()) ? read_tls_hello(held_) : TlsHello{TlsHello::State::malformed};
      if (hello.state == TlsHello::State::incomplete && held_.size() < kMaxHelloBytes) return "";
      if (const auto objection = objection_to(hello, destination)) return cut_off(*objection);
    }
    is_checked_ = true;
    return std::exchange(held_, {});
  }

  /// Some clients tunnel plain HTTP too, which must not get them another `Host`.
  std::optional<std::string> pass_inner_request(std::string_view bytes) try {
    auto& inner = inner_.value();
    if (inner.has_head()) return inner.read_body(bytes);
    if (!inner.read_head(bytes)) return "";
    const auto head = inner.head_for(std::nullopt);
    return head + inner.read_body(inner.take_unread());
  } catch (const ProxyRequest::Bad&) {
    return cut_off("its tunnel to port 80 did not hold an HTTP request");
  }

  std::nullopt_t cut_off(const std::string& reason) {
    record({request_.destination(), Passage::refused, reason}, [tunnel = tunnel_] { tunnel->drop(); });
    return std::nullopt;
  }

  std::shared_ptr<Gateway> gateway_;
  std::shared_ptr<Tunnel> tunnel_;
  std::shared_ptr<void> slot_;
  /// All bytes, until the head has been judged.
  std::string received_;
  ProxyRequest request_;
  /// What it was let through for.
  NetworkMode mode_ = NetworkMode::none;
  Destination destination_;
  std::optional<ProxyRequest> inner_;
  ClosingResponse response_;
  Dialled dialled_;
  std::string held_;
  bool is_checked_ = false;
};

/// Takes up the connections that the guest announces. The channel keeps it alive, and not the other way
/// round.
class Proxy : public std::enable_shared_from_this<Proxy> {
 public:
  Proxy(const std::shared_ptr<Channel>& channel, std::shared_ptr<Gateway> gateway)
      : channel_(channel), gateway_(std::move(gateway)) {}

  void take(const wire::Frame& frame) {
    if (frame.type != FrameType::data) return;
    stream_ = frame.stream;
    announced_.push_back(wire::decode<std::uint32_t>(frame.payload));
    accept();
  }

 private:
  void accept() {
    const auto channel = channel_.lock();
    for (; channel && open_ < kMaxConnections && !announced_.empty(); announced_.pop_front()) {
      ++open_;
      const std::shared_ptr<void> slot(nullptr,
                                       [&io = channel->io(), weak = weak_from_this()](void* /*none*/) {
                                         if (const auto self = weak.lock())
                                           io.post([self] { self->free_slot(); });
                                       });
      const auto tunnel = Tunnel::open(channel, wire::encode(wire::Operation::accept, announced_.front()),
                                       [slot](const auto& /*failure*/) {});
      std::make_shared<Connection>(gateway_, tunnel, slot)->read_head();
      channel->send(FrameType::acknowledge, stream_);
    }
  }

  void free_slot() {
    --open_;
    accept();
  }

  std::weak_ptr<Channel> channel_;
  std::shared_ptr<Gateway> gateway_;
  std::uint32_t stream_ = 0;
  std::deque<std::uint32_t> announced_;
  std::size_t open_ = 0;
};

}  // namespace

void serve_proxy(const std::shared_ptr<Channel>& channel, ProxyTerms terms) {
  auto request = wire::encode(wire::Operation::listen, terms.is_stand_in);
  const auto gateway = std::make_shared<Gateway>(channel->io(), std::move(terms));
  *gateway->terms().review = [weak = std::weak_ptr(gateway)](const ProxyTerms::Then& done) {
    const auto live = weak.lock();
    live ? live->refresh(done) : done();
  };
  channel->open(std::move(request),
                {.frame = std::bind_front(&Proxy::take, std::make_shared<Proxy>(channel, gateway)),
                 .broke = [](const std::string& /*reason*/) {},
                 .may_stay_quiet = true});
}

}  // namespace sandbox::net

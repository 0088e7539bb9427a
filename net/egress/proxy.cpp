#include "net/egress/proxy.hpp"

#include <deque>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/policy/addresses.hpp"
#include "core/policy/hosts.hpp"
#include "net/channel/tunnel.hpp"
#include "net/egress/dialler.hpp"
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

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  /// It holds `slot` until the tunnel has closed and nothing is being dialled for it.
  Connection(IoThread& io, std::shared_ptr<const ProxyTerms> terms, std::shared_ptr<Tunnel> tunnel,
             std::shared_ptr<void> slot)
      : io_(io), terms_(std::move(terms)), tunnel_(std::move(tunnel)), slot_(std::move(slot)) {}

  void read_head() {
    tunnel_->receive([self = shared_from_this()](const std::string& bytes) {
      try {
        self->request_.read_head(bytes) ? self->decide() : self->read_head();
      } catch (const ProxyRequest::Bad& problem) {
        self->answer("400 Bad Request", fmt::format("cannot pass this request on: {}", problem.what()));
      }
    });
  }

 private:
  void decide() {
    const auto& destination = request_.destination();
    if (!allows(terms_->allowed_hosts, destination))
      return turn_down({destination, Passage::refused, kNotListed});
    if (request_.is_for_https()) {
      return turn_down(
          {destination, Passage::failed, "this client does not use CONNECT for https, as curl does"});
    }
    dial(io_, destination, request_.is_connect(), terms_->settings,
         [self = shared_from_this()](Dialled dialled) {
           if (dialled.attempt.passage != Passage::allowed) return self->turn_down(dialled.attempt);
           self->dialled_ = std::move(dialled);
           self->record(self->dialled_.attempt, [self] { self->join(); });
         });
  }

  void record(const Attempt& attempt, std::function<void()> next) {
    terms_->record(attempt, [&io = io_, next = std::move(next)]() mutable { io.post(std::move(next)); });
  }

  void turn_down(const Attempt& attempt) {
    record(attempt, [self = shared_from_this(), attempt] {
      const bool is_refused = attempt.passage == Passage::refused;
      self->answer(is_refused ? "403 Forbidden" : "502 Bad Gateway",
                   fmt::format("{} {}: {}", is_refused ? "refused" : "could not reach",
                               attempt.destination.text(), attempt.reason));
    });
  }

  void answer(std::string_view status, const std::string& predicate) {
    const auto body = "sandbox-mcp " + predicate + ".\n";
    tunnel_->send(
        fmt::format("HTTP/1.1 {}\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {}\r\n"
                    "Connection: close\r\n\r\n{}",
                    status, body.size(), body));
    tunnel_->finish();
  }

  void join() {
    if (request_.is_connect()) {
      tunnel_->send("HTTP/1.1 200 Connection established\r\n\r\n");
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

  std::optional<std::string> pass_request(std::string_view bytes) try {
    return std::exchange(held_, {}) + request_.read_body(bytes);
  } catch (const ProxyRequest::Bad&) {
    tunnel_->drop();
    return std::nullopt;
  }

  /// Holds the first bytes back until they have shown whom they are for.
  std::optional<std::string> pass_tunnelled(std::string_view bytes) {
    if (is_checked_ || bytes.empty()) return std::string(bytes);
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

  IoThread& io_;
  std::shared_ptr<const ProxyTerms> terms_;
  std::shared_ptr<Tunnel> tunnel_;
  std::shared_ptr<void> slot_;
  ProxyRequest request_;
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
  Proxy(const std::shared_ptr<Channel>& channel, ProxyTerms terms)
      : channel_(channel), terms_(std::make_shared<const ProxyTerms>(std::move(terms))) {}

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
      std::make_shared<Connection>(channel->io(), terms_, tunnel, slot)->read_head();
      channel->send(FrameType::acknowledge, stream_);
    }
  }

  void free_slot() {
    --open_;
    accept();
  }

  std::weak_ptr<Channel> channel_;
  std::shared_ptr<const ProxyTerms> terms_;
  std::uint32_t stream_ = 0;
  std::deque<std::uint32_t> announced_;
  std::size_t open_ = 0;
};

}  // namespace

void serve_proxy(const std::shared_ptr<Channel>& channel, ProxyTerms terms) {
  auto request = wire::encode(wire::Operation::listen, terms.is_stand_in);
  channel->open(std::move(request),
                {.frame = std::bind_front(&Proxy::take, std::make_shared<Proxy>(channel, std::move(terms))),
                 .broke = [](const std::string& /*reason*/) {},
                 .may_stay_quiet = true});
}

}  // namespace sandbox::net

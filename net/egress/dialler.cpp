#include "net/egress/dialler.hpp"

#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "core/policy/addresses.hpp"
#include "core/policy/hosts.hpp"
#include "guest/shared/fence.hpp"

namespace sandbox::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

using Places = std::deque<tcp::endpoint>;

Places look_up(const Destination& place) {
  asio::io_context context{1};
  error_code ignored;
  const auto found = tcp::resolver(context).resolve(place.bare_host(), std::to_string(place.port),
                                                    tcp::resolver::numeric_service, ignored);
  return {found.begin(), found.end()};
}

/// An install asks for one name hundreds of times a second. Name servers drop some of such a burst, and each
/// loss stalls a download for five seconds.
Places look_up_shared(const Destination& place) {
  using Clock = std::chrono::steady_clock;
  struct Answer {
    std::once_flag asked;
    Places places;
    Clock::time_point expires_at = Clock::now() + 10s;
  };
  // Never destroyed, since a lookup may outlast `main`.
  static auto& mutex = *new std::mutex;
  static auto& answers = *new std::map<std::string, std::shared_ptr<Answer>>;
  std::unique_lock lock(mutex);
  std::erase_if(answers, [](const auto& entry) { return entry.second->expires_at < Clock::now(); });
  const auto answer = answers.try_emplace(place.text(), std::make_shared<Answer>()).first->second;
  lock.unlock();
  std::call_once(answer->asked, [&] { answer->places = look_up(place); });
  lock.lock();
  if (answer->places.empty()) answer->expires_at = {};
  return answer->places;
}

IpAddress plain(const asio::ip::address& address) {
  return (address.is_v4() ? asio::ip::make_address_v6(asio::ip::v4_mapped, address.to_v4()) : address.to_v6())
      .to_bytes();
}

std::vector<IpAddress> own_addresses() {
  std::vector<IpAddress> addresses;
  for (const auto& text : fence::interface_addresses().value_or(std::vector<std::string>())) {
    if (const auto address = parse_ip(text)) addresses.push_back(*address);
  }
  return addresses;
}

class Dialler : public std::enable_shared_from_this<Dialler> {
 public:
  Dialler(asio::io_context& context, const DialWish& wish, const Settings& settings,
          std::function<void(Dialled)> done)
      : socket_(context),
        timer_(context),
        destination_(wish.destination),
        wants_tunnel_(wish.wants_tunnel),
        is_listed_(!wish.is_public_only &&
                   (wish.is_users_registry || names_exactly(settings.allowed_hosts, destination_))),
        settings_(settings),
        done_(std::move(done)) {}

  void start() try {
    upstream_ =
        upstream_proxy_for(destination_, !wants_tunnel_ || destination_.port == 80, settings_.environment);
    // Behind a proxy, outside names often get no answer at all.
    resolve(destination_, upstream_ ? 2s : 30s, &Dialler::judge);
  } catch (const Error& error) {
    end(Passage::failed, error.message);
  }

 private:
  /// Asio has one thread for all lookups, where a slow name would hold up every sandbox.
  void resolve(const Destination& place, std::chrono::seconds patience, void (Dialler::*next)()) {
    auto take = [self = shared_from_this(), next, is_over = std::make_shared<bool>()](const Places& found) {
      if (std::exchange(*is_over, true)) return;
      self->timer_.cancel();
      self->candidates_ = found;
      (*self.*next)();
    };
    if (parse_ip(place.bare_host())) return take(look_up(place));
    timer_.expires_after(patience);
    timer_.async_wait([take](error_code cancelled) {
      if (!cancelled) take({});
    });
    try {
      std::thread([place, take, executor = socket_.get_executor()]() mutable {
        asio::post(executor, [take = std::move(take), found = look_up_shared(place)] { take(found); });
      }).detach();
    } catch (const std::system_error&) {
      end(Passage::failed, "the server has no thread to spare");
    }
  }

  void judge() {
    const AddressRules rules{own_addresses(), settings_.own_port, is_listed_};
    is_private_ =
        is_listed_ && std::ranges::any_of(candidates_, [&](const tcp::endpoint& place) {
          return why_not_dialled(plain(place.address()), place.port(), {rules.own_addresses}).has_value();
        });
    std::optional<std::string> refusal;
    std::erase_if(candidates_, [&](const tcp::endpoint& place) {
      auto reason = why_not_dialled(plain(place.address()), place.port(), rules);
      if (reason) refusal = reason;
      return reason.has_value();
    });
    // A proxy chooses among the addresses itself, and may know a name that this machine does not.
    if (refusal && (candidates_.empty() || upstream_)) return end(Passage::refused, *refusal);
    upstream_ ? resolve(upstream_->place, 30s, &Dialler::connect) : connect();
  }

  void connect() {
    if (candidates_.empty()) {
      return end(Passage::failed,
                 upstream_ ? "the server's own proxy cannot be reached: " + failure_ : failure_);
    }
    const auto place = candidates_.front();
    candidates_.pop_front();
    error_code ignored;
    std::ignore = socket_.close(ignored);
    // Many a machine has a route for IPv6 that leads nowhere.
    limit_to(candidates_.empty() ? 30s : 3s);
    socket_.async_connect(place, [self = shared_from_this()](error_code error) {
      if (!error)
        return self->upstream_ && self->wants_tunnel_ ? self->ask_for_tunnel() : self->end(Passage::allowed);
      self->failure_ = error == asio::error::operation_aborted ? "Connection timed out" : error.message();
      self->connect();
    });
    // The server starts credential helpers.
    ::fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
  }

  void ask_for_tunnel() {
    limit_to(60s);
    request_ = fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n{1}\r\n", destination_.text(),
                           upstream_.value().authorization);
    const auto self = shared_from_this();
    asio::async_write(socket_, asio::buffer(request_), [self](error_code, std::size_t) {});
    asio::async_read_until(socket_, asio::dynamic_buffer(answer_, 64 * kKiB), "\r\n\r\n",
                           [self](error_code error, std::size_t size) { self->take_answer(error, size); });
  }

  void take_answer(error_code error, std::size_t head_size) {
    static const RE2 status_line(R"(^HTTP/1\.\d (\d{3}))", RE2::Latin1);
    int status = 0;
    if (error || !RE2::PartialMatch(answer_, status_line, &status)) {
      return end(Passage::failed, "the server's own proxy gave no answer in HTTP");
    }
    if (status / 100 != 2)
      return end(Passage::failed, fmt::format("the server's own proxy answered {}", status));
    answer_.erase(0, head_size);
    end(Passage::allowed);
  }

  void limit_to(std::chrono::seconds time) {
    timer_.expires_after(time);
    timer_.async_wait([self = shared_from_this()](error_code cancelled) {
      if (!cancelled) std::ignore = self->socket_.cancel(cancelled);
    });
  }

  void end(Passage passage, const std::string& reason = "") {
    timer_.cancel();
    error_code ignored;
    done_({.attempt = {destination_, passage, reason},
           .socket = Descriptor(passage == Passage::allowed ? socket_.release(ignored) : -1),
           .upstream = upstream_,
           .greeting = std::move(answer_),
           .is_private = is_private_});
  }

  tcp::socket socket_;
  asio::steady_timer timer_;
  Destination destination_;
  bool wants_tunnel_;
  bool is_listed_;
  bool is_private_ = false;
  const Settings& settings_;
  std::function<void(Dialled)> done_;
  std::optional<UpstreamProxy> upstream_;
  Places candidates_;
  std::string failure_ = "its name does not resolve";
  std::string request_;
  std::string answer_;
};

}  // namespace

void dial(IoThread& io, const DialWish& wish, const Settings& settings, std::function<void(Dialled)> done) {
  std::make_shared<Dialler>(io.context(), wish, settings, std::move(done))->start();
}

}  // namespace sandbox::net

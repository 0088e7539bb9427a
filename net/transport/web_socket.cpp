#include "net/transport/web_socket.hpp"

#include <future>

#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket.hpp>
#include <fmt/format.h>

#include "core/base/byte_size.hpp"
#include "net/transport/async_socket.hpp"

namespace sandbox::net {

// Beast finds these two by their names.
void beast_close_socket(AsyncSocket& socket) { socket.close(); }  // NOLINT(misc-use-internal-linkage)

template <class Handler>
void async_teardown(boost::beast::role_type /*role*/, AsyncSocket& socket,
                    Handler&& handler) {  // NOLINT(misc-use-internal-linkage)
  socket.close();
  boost::asio::post(socket.get_executor(), boost::beast::bind_front_handler(std::forward<Handler>(handler),
                                                                            boost::system::error_code()));
}

namespace {

namespace websocket = boost::beast::websocket;
using boost::system::error_code;

class BeastWebSocket : public WebSocket, public std::enable_shared_from_this<BeastWebSocket> {
 public:
  BeastWebSocket(IoThread& io, std::unique_ptr<Socket> socket) : stream_(io.context(), std::move(socket)) {}

  void shake_hands(const std::string& host, const HttpRequest& request, const Done& done) {
    // Load balancers drop a stream that stays quiet for a minute or more. A ping goes at half of this.
    constexpr std::chrono::seconds kSilence{90};
    stream_.set_option(websocket::stream_base::timeout{websocket::stream_base::none(), kSilence, true});
    stream_.set_option(
        websocket::stream_base::decorator([headers = request.headers](websocket::request_type& message) {
          for (const auto& [name, value] : headers) message.set(name, value);
        }));
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.write_buffer_bytes(16 * kKiB);
    stream_.read_message_max(kMiB);
    stream_.async_handshake(response_, host, request.target,
                            [self = shared_from_this(), done](error_code error) {
                              self->was_declined_ = error == websocket::error::upgrade_declined;
                              done({self->judge(error)});
                            });
  }

  std::optional<HttpResponse> refusal() const {
    if (!was_declined_) return std::nullopt;
    return HttpResponse{.status = response_.result_int(), .body = response_.body()};
  }

  void read(Done done) override {
    stream_.async_read(received_,
                       [self = shared_from_this(), done = std::move(done)](error_code error, std::size_t) {
                         auto message = boost::beast::buffers_to_string(self->received_.data());
                         self->received_.clear();
                         done({self->judge(error), std::move(message)});
                       });
  }

  void write(std::string message, Done done) override {
    sending_ = std::move(message);
    stream_.async_write(boost::asio::buffer(sending_),
                        [self = shared_from_this(), done = std::move(done)](error_code error, std::size_t) {
                          done({self->judge(error)});
                        });
  }

  void close() override { stream_.next_layer().close(); }

 private:
  std::optional<std::string> judge(error_code error) const {
    if (!error) return std::nullopt;
    return error == websocket::error::closed ? "the stream ended" : stream_.next_layer().explain(error);
  }

  websocket::stream<AsyncSocket, false> stream_;
  websocket::response_type response_;
  bool was_declined_ = false;
  boost::beast::flat_buffer received_;
  std::string sending_;
};

}  // namespace

std::optional<WebSocket::Outcome> await_outcome(IoThread& io, std::chrono::seconds patience,
                                                const std::function<void(WebSocket::Done)>& start) {
  const auto outcome = std::make_shared<std::promise<WebSocket::Outcome>>();
  auto answer = outcome->get_future();
  io.post([start, outcome] { start([outcome](auto given) { outcome->set_value(std::move(given)); }); });
  if (answer.wait_for(patience) == std::future_status::timeout) return std::nullopt;
  return answer.get();
}

WebSocketAnswer open_web_socket(IoThread& io, const Endpoint& endpoint, const HttpRequest& request) {
  check_well_formed(request);
  const auto socket =
      std::make_shared<BeastWebSocket>(io, std::make_unique<Socket>(endpoint, request.timeout));
  const auto outcome =
      await_outcome(io, request.timeout,
                    std::bind_front(&BeastWebSocket::shake_hands, socket, host_header(endpoint), request));
  if (!outcome) {
    io.post([socket] { socket->close(); });
    throw TransportError(fmt::format("no answer within {} s", request.timeout.count()), true);
  }
  if (!outcome->failure) return {socket};
  if (auto refusal = socket->refusal()) return {nullptr, std::move(*refusal)};
  throw TransportError(*outcome->failure);
}

}  // namespace sandbox::net

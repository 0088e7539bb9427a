#include "net/transport/http_client.hpp"

#include <algorithm>
#include <array>

#include <boost/asio/write.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/byte_size.hpp"
#include "net/transport/async_socket.hpp"

namespace sandbox::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;

using Message = http::request<http::span_body<const char>>;

/// Leaves the producer of a body that the server no longer takes.
struct Unsent : std::exception {
  explicit Unsent(error_code cause) : error(cause) {}
  error_code error;
};

class HttpCall {
 public:
  HttpCall(const Endpoint& endpoint, const HttpRequest& request)
      : request_(request), socket_(context_, std::make_unique<Socket>(endpoint, request.timeout)) {
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  HttpResponse ask(const std::string& host) {
    const auto unsent = send(host);
    try {
      // A server may answer an upload, and hang up, before all of it is sent.
      return receive();
    } catch (const TransportError&) {
      check(unsent);
      throw;
    }
  }

 private:
  error_code send(const std::string& host) {
    Message message(http::string_to_verb(request_.method), request_.target, 11);
    message.set(http::field::host, host);
    message.set(http::field::content_type, request_.content_type);
    message.set(http::field::connection, request_.upgrade ? "Upgrade" : "close");
    if (request_.upgrade) message.set(http::field::upgrade, "tcp");
    for (const auto& [name, value] : request_.headers) message.set(name, value);
    if (request_.produce_body) return send_in_chunks(message);
    message.body() = {request_.body.data(), request_.body.size()};
    message.prepare_payload();
    return finish([&](auto done) { http::async_write(socket_, message, done); });
  }

  error_code send_in_chunks(Message& message) try {
    const auto must = [&](auto start) {
      if (const auto error = finish(start)) throw Unsent(error);
    };
    message.chunked(true);
    http::request_serializer<Message::body_type> head(message);
    must([&](auto done) { http::async_write_header(socket_, head, done); });
    request_.produce_body([&](std::string_view bytes) {
      if (bytes.empty()) return;
      must([&](auto done) { asio::async_write(socket_, http::make_chunk(asio::buffer(bytes)), done); });
    });
    return finish([&](auto done) { asio::async_write(socket_, http::make_chunk_last(), done); });
  } catch (const Unsent& unsent) {
    return unsent.error;
  }

  HttpResponse receive() {
    // Far above the longest listing of containers.
    constexpr std::size_t kMaxBody = 64 * kMiB;
    check(finish([&](auto done) { http::async_read_header(socket_, unparsed_, parser_, done); }));
    HttpResponse response{.status = parser_.get().result_int()};
    if (request_.upgrade && response.succeeded()) {
      response.body = boost::beast::buffers_to_string(unparsed_.data());
      response.upgraded = socket_.release();
      return response;
    }
    std::array<char, 16 * kKiB> block{};
    while (!parser_.is_done()) {
      parser_.get().body() = {.data = block.data(), .size = block.size()};
      const auto error = finish([&](auto done) { http::async_read_some(socket_, unparsed_, parser_, done); });
      if (error != http::error::need_buffer) check(error);
      const std::string_view bytes(block.data(), block.size() - parser_.get().body().size);
      if (request_.on_body && response.succeeded()) {
        request_.on_body(bytes);
      } else if (response.body.append(bytes).size() > kMaxBody) {
        throw TransportError("the response is too large");
      }
    }
    return response;
  }

  /// Runs one operation to its end. Only asynchronous ones can be given a deadline.
  template <class Start>
  error_code finish(Start start) {
    std::optional<error_code> outcome;
    start([&outcome](error_code error, auto... /*size*/) { outcome = error; });
    context_.restart();
    context_.run_until(deadline_);
    if (outcome) return *outcome;
    socket_.close();
    context_.restart();
    context_.run();
    throw TransportError(fmt::format("no answer within {} s", request_.timeout.count()), true);
  }

  void check(error_code error) const {
    if (error == http::error::partial_message || error == http::error::end_of_stream)
      error = asio::error::eof;
    if (error) throw TransportError(socket_.explain(error));
  }

  const HttpRequest& request_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + request_.timeout;
  asio::io_context context_{1};
  AsyncSocket socket_;
  boost::beast::flat_buffer unparsed_;
  http::response_parser<http::buffer_body> parser_;
};

}  // namespace

/// Beast writes what it is given, line breaks included.
void check_well_formed(const HttpRequest& request) {
  // Beast cannot hold a longer one.
  constexpr std::size_t kMaxValueBytes = 65'000;
  static const RE2 target("/[!-~]*");
  static const RE2 name("[A-Za-z0-9-]+");
  static const RE2 value("[ -~]*");
  const auto is_sound = [](const auto& header) {
    return RE2::FullMatch(header.first, name) && header.second.size() <= kMaxValueBytes &&
           RE2::FullMatch(header.second, value);
  };
  if (!RE2::FullMatch(request.target, target) || !RE2::FullMatch(request.content_type, value) ||
      !std::ranges::all_of(request.headers, is_sound)) {
    throw std::invalid_argument("an HTTP request has a malformed target or header");
  }
}

std::string host_header(const Endpoint& endpoint) {
  if (endpoint.port.empty()) return "localhost";
  const bool is_ipv6 = endpoint.address.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + endpoint.address + "]" : endpoint.address) + ":" + endpoint.port;
}

HttpResponse fetch(const Endpoint& endpoint, const HttpRequest& request) try {
  check_well_formed(request);
  return HttpCall(endpoint, request).ask(host_header(endpoint));
} catch (const boost::system::system_error& error) {
  throw TransportError(error.code().message());
}

}  // namespace sandbox::net

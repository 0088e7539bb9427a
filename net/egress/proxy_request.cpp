#include "net/egress/proxy_request.hpp"

#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http/dynamic_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/base/url.hpp"
#include "core/policy/hosts.hpp"

namespace sandbox::net {
namespace {

namespace http = boost::beast::http;

constexpr std::uint32_t kMaxHeadBytes = 60'000;

bool is_passed_on(http::field name) {
  using enum http::field;
  constexpr std::array kOurs{
      connection, proxy_connection,  proxy_authorization, keep_alive, te, trailer, upgrade,
      host,       transfer_encoding, content_length};
  return std::ranges::count(kOurs, name) == 0;
}

}  // namespace

struct ProxyRequest::Parser : http::request_parser<http::dynamic_body> {};

ProxyRequest::ProxyRequest(Destination destination)
    : parser_(std::make_unique<Parser>()), destination_(std::move(destination)) {
  parser_->header_limit(kMaxHeadBytes);
  parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
}

ProxyRequest::~ProxyRequest() = default;

void ProxyRequest::parse() try {
  // Beast does arithmetic on the null pointer of an empty buffer.
  if (unread_.empty()) return;
  boost::system::error_code error;
  unread_.erase(0, parser_->put(boost::asio::buffer(unread_), error));
  if (error && error != http::error::need_more) throw Bad("it is not HTTP/1: " + error.message());
  if (error && unread_.size() > kMaxHeadBytes) throw Bad("a line of it is too long");
} catch (const std::length_error&) {
  // Beast has no limit for a trailer, but cannot hold a long one.
  throw Bad("a line of it is too long");
}

bool ProxyRequest::read_head(std::string_view bytes) {
  unread_ += bytes;
  parse();
  // Beast's own limit starts anew with each field that it has taken.
  head_bytes_ += bytes.size();
  if (!has_head() && head_bytes_ > kMaxHeadBytes) throw Bad("its head is too long");
  if (has_head()) read_target();
  return has_head();
}

bool ProxyRequest::has_head() const { return parser_->is_header_done(); }

bool ProxyRequest::is_connect() const { return parser_->get().method() == http::verb::connect; }

bool ProxyRequest::asks_for_websocket() const {
  return has_head() && to_lower(std::string(parser_->get()[http::field::upgrade])) == "websocket";
}

void ProxyRequest::read_target() {
  std::string authority(parser_->get().target());
  if (!destination_.host.empty()) {
    path_ = authority;
    if (!path_.starts_with('/')) throw Bad("it must name a path");
    return;
  }
  if (!is_connect()) {
    const auto url = parse_url(authority);
    const auto scheme = to_lower(url.scheme);
    is_for_https_ = scheme == "https";
    if ((scheme != "http" && !is_for_https_) || url.authority.empty() || url.rest.starts_with('#')) {
      throw Bad("it must be a CONNECT, or name a whole http:// URL");
    }
    authority = url.authority;
    path_ = url.rest;
  }
  const auto destination = parse_destination(authority, is_connect() || is_for_https_ ? 443 : 80);
  if (!destination) throw Bad("it names no host");
  destination_ = *destination;
  if (!path_.starts_with('/')) path_.insert(0, "/");
}

std::string ProxyRequest::head_for(const std::optional<UpstreamProxy>& upstream) const {
  const auto& request = parser_->get();
  const auto host = destination_.port == 80 ? destination_.host : destination_.text();
  auto head = fmt::format("{} {}{} HTTP/1.{}\r\nHost: {}\r\n", std::string(request.method_string()),
                          upstream ? "http://" + host : "", path_, request.version() % 10, host);
  for (const auto& line : request) {
    if (is_passed_on(line.name()))
      head += std::string(line.name_string()) + ": " + std::string(line.value()) + "\r\n";
  }
  if (parser_->chunked()) head += "Transfer-Encoding: chunked\r\n";
  if (const auto length = parser_->content_length()) head += fmt::format("Content-Length: {}\r\n", *length);
  return head + (upstream ? upstream->authorization : "") +
         (asks_for_websocket() ? "Upgrade: websocket\r\nConnection: Upgrade\r\n\r\n"
                               : "Connection: close\r\n\r\n");
}

std::string ProxyRequest::read_body(std::string_view bytes) {
  if (parser_->is_done()) return "";
  unread_ += bytes;
  for (std::size_t before = 0; !parser_->is_done() && !unread_.empty() && before != unread_.size();) {
    before = unread_.size();
    parse();
  }
  auto& body = parser_->get().body();
  auto part = boost::beast::buffers_to_string(body.data());
  body.consume(part.size());
  if (!parser_->chunked()) return part;
  return (part.empty() ? "" : fmt::format("{:x}\r\n{}\r\n", part.size(), part)) +
         (parser_->is_done() ? "0\r\n\r\n" : "");
}

}  // namespace sandbox::net

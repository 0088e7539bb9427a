#include "net/egress/downloads/source.hpp"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/read.hpp>
#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <re2/re2.h>

#include "core/base/text.hpp"
#include "core/base/url.hpp"
#include "net/egress/dialler.hpp"
#include "net/egress/downloads/blocking_stream.hpp"
#include "net/egress/downloads/contexts.hpp"

namespace sandbox::net {
namespace {

namespace http = boost::beast::http;

using AnswerParser = http::response_parser<http::buffer_body>;

constexpr std::size_t kAnswerBlockBytes = 64 * kKiB;
constexpr std::uint32_t kMaxAnswerHeadBytes = 60'000;

/// Not those about the connection, nor those that could hold a login.
bool is_for_sandbox(http::field name) {
  using enum http::field;
  constexpr std::array kWithheld{connection,
                                 proxy_connection,
                                 keep_alive,
                                 transfer_encoding,
                                 content_length,
                                 trailer,
                                 upgrade,
                                 alt_svc,
                                 set_cookie,
                                 set_cookie2,
                                 authorization,
                                 authentication_info,
                                 proxy_authenticate,
                                 proxy_authorization};
  return std::ranges::count(kWithheld, name) == 0;
}

/// Where an OCI registry's challenge says to get a token for `asked`.
std::optional<Resource> token_service_of(const Resource& asked, const std::string& challenge) {
  const auto part = [&](const std::string& name) {
    std::string value;
    RE2::PartialMatch(challenge, RE2("(?i)^bearer .*\\b" + name + R"re(="([^"]*)")re", RE2::Latin1), &value);
    return value;
  };
  const auto realm = part("realm");
  if (!asked.target.starts_with("/v2/") || realm.empty()) return std::nullopt;
  return parse_resource(fmt::format("{}{}service={}&scope={}", realm,
                                    realm.find('?') == std::string::npos ? '?' : '&',
                                    url_encode(part("service")), url_encode(part("scope"))));
}

DownloadHead head_of(const AnswerParser& parser) {
  const auto& answer = parser.get();
  const auto has = [&](http::field name, const char* text) {
    return to_lower(std::string(answer[name])).find(text) != std::string::npos;
  };
  DownloadHead head{.status = answer.result_int()};
  for (const auto& line : answer) {
    if (is_for_sandbox(line.name()))
      head.headers += fmt::format("{}: {}\r\n", std::string(line.name_string()), std::string(line.value()));
  }
  if (const auto length = parser.content_length()) head.length = *length;
  if (head.status / 100 == 3 && head.status != 304)
    head.location = std::string(answer[http::field::location]);
  // A page in the place of a package asks for a login, or reports an error.
  head.may_be_kept =
      head.status == 200 && !parser.need_eof() && answer[http::field::content_encoding].empty() &&
      !has(http::field::content_type, "text/html") && !has(http::field::cache_control, "no-store") &&
      !has(http::field::cache_control, "no-cache");
  return head;
}

}  // namespace

/// One connection to a registry.
struct DownloadSource::Link {
  void send(const DownloadRequest& request, const std::string& authorization) {
    const auto& resource = request.resource;
    auto text = fmt::format("{} {} HTTP/1.1\r\nHost: {}\r\n{}{}", request.method,
                            proxy ? resource.url() : resource.target, resource.authority(), request.headers,
                            proxy ? proxy->authorization : "");
    if (!authorization.empty()) text += "Authorization: " + authorization + "\r\n";
    if (request.method == "POST") text += fmt::format("Content-Length: {}\r\n", request.body.size());
    stream.write(text + "\r\n" + request.body);
    unparsed.reserve(kAnswerBlockBytes);
    std::size_t head_bytes = 0;
    do {
      parser = std::make_unique<AnswerParser>();
      parser->header_limit(kMaxAnswerHeadBytes);
      parser->body_limit(std::numeric_limits<std::uint64_t>::max());
      parser->skip(request.method == "HEAD");
      boost::system::error_code error;
      // Beast's own limit starts anew with each field that it has taken.
      while (!error && !parser->is_header_done()) {
        head_bytes += http::read_some(stream, unparsed, *parser, error);
        if (head_bytes > kMaxAnswerHeadBytes) error = http::error::header_limit;
      }
      if (error) throw TransportError("it gave no answer in HTTP: " + error.message());
    } while (parser->get().result_int() / 100 == 1);
    parser->eager(true);
  }

  bool is_reusable() const {
    return parser && parser->is_done() && parser->keep_alive() && unparsed.size() == 0;
  }

  Destination place;
  BlockingStream stream;
  /// If that takes the requests, as it does for plain HTTP.
  std::optional<UpstreamProxy> proxy;
  bool is_private = false;
  /// It stops at this, or a chunk's endless first line would fill the memory.
  boost::beast::flat_buffer unparsed{4 * kAnswerBlockBytes};
  std::unique_ptr<AnswerParser> parser;
};

DownloadSource::DownloadSource(Gateway& gateway, int client) : gateway_(gateway), client_(client) {}
DownloadSource::~DownloadSource() = default;

DownloadHead DownloadSource::ask(DownloadRequest request, std::string authorization,
                                 const NetworkRules& rules) {
  constexpr int kMostRedirects = 10;
  auto& resource = request.resource;
  bool is_private = false;
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    auto head = ask_one(request, authorization, rules);
    if (head.status == 401 && authorization.empty()) {
      const auto service =
          token_service_of(resource, std::string(current_->parser->get()[http::field::www_authenticate]));
      if (service && !why_not_redirected(resource, *service, gateway_.terms().settings))
        head = ask_one(request, fetch_anonymous_token(*service, rules), rules);
    }
    // A redirect may lead to a host that strangers share, and the server follows those itself.
    if (rules.learns && redirects == 0) gateway_.terms().learn(resource.place);
    head.is_private = is_private = is_private || current_->is_private || !authorization.empty();
    if (head.location.empty()) return head;
    const auto next = parse_resource(head.location, resource);
    if (!next) throw TurnedDown({resource.place, Passage::failed, "its redirect names no http or https URL"});
    // The program follows that one itself, and so knows what relative links start from.
    if (redirects == 0 && next->origin() == resource.origin()) return head;
    auto objection = why_not_redirected(resource, *next, gateway_.terms().settings);
    if (!objection) objection = why_no_download(request.method, next->target, !request.body.empty());
    if (!objection) objection = why_not_relayed(next->target, rules);
    if (objection) throw TurnedDown({next->place, Passage::refused, *objection});
    skip_body();
    resource = *next;
    authorization.clear();
  }
  throw TurnedDown({resource.place, Passage::failed, "its redirects do not end"});
}

DownloadHead DownloadSource::ask_one(const DownloadRequest& request, const std::string& authorization,
                                     const NetworkRules& rules) {
  constexpr std::size_t kMostLinks = 4;
  const auto origin = request.resource.origin();
  std::erase_if(links_, [](const auto& entry) { return !entry.second->is_reusable(); });
  // A registry may close an idle connection at any moment, and then a new one gets the request.
  for (bool is_new = !links_.contains(origin);; is_new = true) try {
      if (is_new && links_.size() == kMostLinks) links_.clear();
      if (is_new) links_.insert_or_assign(origin, connect(request.resource, rules));
      current_ = links_.at(origin).get();
      current_->send(request, authorization);
      return head_of(*current_->parser);
    } catch (const TransportError& error) {
      if (is_new || error.timed_out)
        throw TurnedDown({request.resource.place, Passage::failed, error.what()});
    }
}

/// As an `Authorization`. Empty if the service gives none.
std::string DownloadSource::fetch_anonymous_token(const Resource& service, const NetworkRules& rules) {
  static const RE2 field(R"re("(?:access_)?token"\s*:\s*"([\w.~+/=-]+)")re", RE2::Latin1);
  skip_body();
  ask_one({"GET", service}, "", rules);
  std::string answer;
  while (!is_done() && answer.size() < kAnswerBlockBytes) answer += read();
  std::string token;
  return RE2::PartialMatch(answer, field, &token) ? "Bearer " + token : "";
}

std::unique_ptr<DownloadSource::Link> DownloadSource::connect(const Resource& resource,
                                                              const NetworkRules& rules) {
  const auto& place = resource.place;
  const DialWish wish{place, resource.uses_tls, is_users_registry(place, rules)};
  auto dialled = wait_for<Dialled>([&](auto done) {
    gateway_.io().post([&io = gateway_.io(), &settings = gateway_.terms().settings, wish, done] {
      dial(io, wish, settings, done);
    });
  });
  if (dialled.attempt.passage != Passage::allowed) throw TurnedDown(dialled.attempt);
  gateway_.terms().record(dialled.attempt, [] {});
  const int on = 1;
  ::setsockopt(dialled.socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  Socket socket(std::move(dialled.socket));
  if (resource.uses_tls)
    socket.secure(connect_tls(socket.descriptor(), rules.registry_authorities, place.bare_host()));
  return std::make_unique<Link>(Link{place, BlockingStream(std::move(socket), client_),
                                     resource.uses_tls ? std::nullopt : dialled.upstream,
                                     dialled.is_private});
}

bool DownloadSource::is_done() const { return current_->parser->is_done(); }

std::string_view DownloadSource::read() try {
  block_.resize(kAnswerBlockBytes);
  auto& room = current_->parser->get().body();
  room = {.data = block_.data(), .size = block_.size()};
  boost::system::error_code error;
  http::read_some(current_->stream, current_->unparsed, *current_->parser, error);
  if (error && error != http::error::need_buffer) throw TransportError(error.message());
  return {block_.data(), block_.size() - room.size};
} catch (const TransportError& error) {
  throw TurnedDown({current_->place, Passage::failed, fmt::format("its answer broke off: {}", error.what())});
}

/// A short one is read, which saves the connection.
void DownloadSource::skip_body() {
  if (current_->parser->content_length().value_or(UINT64_MAX) > kAnswerBlockBytes) return;
  while (!is_done()) read();
}

}  // namespace sandbox::net

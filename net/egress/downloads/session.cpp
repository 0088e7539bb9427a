#include "net/egress/downloads/session.hpp"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/format.h>
#include <sys/socket.h>

#include "core/base/log.hpp"
#include "core/os/sockets.hpp"
#include "core/policy/hosts.hpp"
#include "net/egress/downloads/blocking_stream.hpp"
#include "net/egress/downloads/cache.hpp"
#include "net/egress/downloads/contexts.hpp"
#include "net/egress/downloads/source.hpp"
#include "net/egress/proxy_response.hpp"
#include "net/egress/tls_hello.hpp"

namespace sandbox::net {
namespace {

namespace http = boost::beast::http;

using AskParser = http::request_parser<http::string_body>;

constexpr std::uint32_t kMaxAskBytes = 16 * kKiB;
/// A fetch lists the commits that it wants and has, at 50 bytes each.
constexpr std::uint64_t kMaxGitFetchBytes = kMiB;

class DownloadSession {
 public:
  DownloadSession(Gateway& gateway, DownloadClient client)
      : gateway_(gateway),
        tunnelled_(std::move(client.tunnelled)),
        on_destination_(std::move(client.on_destination)),
        stream_(Socket(std::move(client.socket))),
        source_(gateway, stream_.socket().descriptor()),
        cache_(gateway.terms().cache_folder, gateway.terms().settings.max_download_cache_bytes) {}

  void run() {
    try {
      if (tunnelled_) begin_tls_if_asked(*tunnelled_);
      while (serve_request()) {
      }
    } catch (const TurnedDown& refusal) {
      // What a program gives up on is no failure of the registry.
      if (refusal.attempt.passage == Passage::failed && os::has_peer_closed(descriptor())) return;
      record(refusal.attempt);
      if (has_begun_answer_) return;
      stream_.write(proxy_answer(refusal.attempt));
    } catch (const TransportError& error) {
      if (tunnelled_ && !has_asked_ &&
          std::string_view(error.what()).find("alert") != std::string_view::npos) {
        record(
            {*tunnelled_, Passage::failed,
             "the program does not trust the sandbox's certificate authority, which is in $SSL_CERT_FILE"});
      }
      return;
    }
    close_gently();
  }

 private:
  int descriptor() { return stream_.socket().descriptor(); }

  void record(const Attempt& attempt) {
    wait_for<void>([&](auto done) { gateway_.terms().record(attempt, std::move(done)); });
  }

  void begin_tls_if_asked(const Destination& place) {
    stream_.await(POLLIN);
    char first = 0;
    uses_tls_ = ::recv(descriptor(), &first, 1, MSG_PEEK) == 1 && begins_tls(first);
    if (uses_tls_)
      stream_.socket().secure(accept_tls(descriptor(), gateway_.rules()->authority, place.bare_host()));
  }

  /// A program that is still sending would otherwise get a reset in place of the answer.
  void close_gently() {
    stream_.socket().end_output();
    std::array<char, 16 * kKiB> block{};
    do {
      stream_.await(POLLIN);
    } while (::recv(descriptor(), block.data(), block.size(), 0) > 0);
  }

  /// Returns whether another may follow.
  bool serve_request() {
    has_begun_answer_ = false;
    AskParser parser;
    const auto request = read_request(parser);
    if (!request) return false;
    // Only from 1.1 on can a body of unknown length end before its connection does.
    takes_chunks_ = parser.get().version() >= 11;
    stays_open_ = takes_chunks_ && parser.keep_alive();

    const auto rules = gateway_.rules();
    const auto& place = request->resource.place;
    if (rules->mode != NetworkMode::downloads) return false;
    if (auto reason = why_unreachable(place, *rules, gateway_.terms().settings))
      throw TurnedDown({place, Passage::refused, *reason});
    const bool wants_whole = request->method == "GET" && parser.get().count(http::field::range) == 0;
    answer(*request, wants_whole && is_immutable(request->resource.target), *rules);
    return stays_open_;
  }

  std::optional<DownloadRequest> read_request(AskParser& parser) {
    parser.header_limit(kMaxAskBytes);
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());
    boost::system::error_code error;
    // Beast's own limit starts anew with each field that it has taken.
    for (std::size_t bytes = 0; !error && !parser.is_header_done();) {
      bytes += http::read_some(stream_, unparsed_, parser, error);
      if (bytes > kMaxAskBytes) error = http::error::header_limit;
    }
    if (error == http::error::end_of_stream) return std::nullopt;
    has_asked_ = true;
    const auto& asked = parser.get();
    const std::string target(asked.target());
    const auto resource = error        ? std::nullopt
                          : tunnelled_ ? parse_resource(Resource{*tunnelled_, uses_tls_, target}.url())
                                       : parse_resource(target);
    if (tunnelled_ && (!resource || !target.starts_with('/'))) {
      throw TurnedDown({*tunnelled_, Passage::refused,
                        "the downloads mode passes only HTTP/1, with a head of up to 16 KB"});
    }
    if (!resource) return std::nullopt;
    if (!tunnelled_) on_destination_(resource->place);

    DownloadRequest request{std::string(asked.method_string()), *resource};
    if (auto reason = why_no_download(request.method, resource->target, !parser.is_done()))
      throw TurnedDown({resource->place, Passage::refused, *reason});
    for (const auto& line : asked) {
      const std::string name(line.name_string());
      if (is_download_header(name)) request.headers += name + ": " + std::string(line.value()) + "\r\n";
    }
    if (request.method == "POST") read_git_fetch(parser, request);
    return request;
  }

  void read_git_fetch(AskParser& parser, DownloadRequest& request) {
    constexpr const char* kType = "application/x-git-upload-pack-request";
    auto& asked = parser.get();
    bool is_sound =
        asked[http::field::content_type] == kType && parser.content_length().value_or(0) <= kMaxGitFetchBytes;
    parser.body_limit(kMaxGitFetchBytes);
    boost::system::error_code error;
    if (is_sound && !parser.is_done()) http::read(stream_, unparsed_, parser, error);
    if (!is_sound || error) {
      throw TurnedDown(
          {request.resource.place, Passage::refused, "its POST was not a git fetch of up to 1 MB"});
    }
    request.headers += fmt::format("Content-Type: {}\r\n", kType);
    if (asked[http::field::content_encoding] == "gzip") request.headers += "Content-Encoding: gzip\r\n";
    request.body = std::move(asked.body());
  }

  void answer(DownloadRequest request, bool is_keepable, const NetworkRules& rules) {
    const auto& resource = request.resource;
    const auto authorization = authorization_for(resource, rules.registries);
    const auto key = resource.url() + (authorization.empty() ? "" : " with a login");
    // What is to be learned shows only in a real fetch.
    if (is_keepable && !rules.learns && answer_from_cache(key, resource.place, !authorization.empty(), rules))
      return;
    if (auto reason = why_not_relayed(resource.target, rules))
      throw TurnedDown({resource.place, Passage::refused, *reason});
    // No sandbox may shape what others will get.
    if (is_keepable) request.headers = "Accept: */*\r\nUser-Agent: sandbox-mcp\r\n";

    const auto head = source_.ask(request, authorization, rules);
    std::optional<DownloadCache::Draft> draft;
    if (is_keepable && head.may_be_kept) draft.emplace(cache_, key, head.is_private);
    const bool is_chunked = !source_.is_done() && !head.length && takes_chunks_;
    auto unsent = begin_answer(head, resource.place, is_chunked);
    while (!source_.is_done()) {
      const auto bytes = source_.read();
      if (draft) draft->add(bytes);
      if (is_chunked && !bytes.empty()) unsent += fmt::format("{:x}\r\n", bytes.size());
      unsent += bytes;
      if (is_chunked && !bytes.empty()) unsent += "\r\n";
      if (!source_.is_done()) send(unsent);
    }
    if (draft) draft->commit();
    send(unsent.append(is_chunked ? "0\r\n\r\n" : ""));
  }

  bool answer_from_cache(const std::string& key, const Destination& place, bool has_login,
                         const NetworkRules& rules) {
    const auto entry = cache_.find(key);
    const bool may_be_private = has_login || is_users_registry(place, rules) ||
                                names_exactly(gateway_.terms().settings.allowed_hosts, place);
    if (!entry || (entry->is_private && !may_be_private)) return false;
    if (!std::exchange(has_used_cache_, true)) gateway_.terms().record({place}, [] {});
    auto unsent = begin_answer({.headers = "Content-Type: application/octet-stream\r\n",
                                .length = entry->size,
                                .is_private = entry->is_private},
                               place, false);
    if (!read_all(entry->file.get(), [&](std::string_view bytes) { send(unsent.append(bytes)); }))
      stays_open_ = false;
    send(unsent);
    return true;
  }

  /// Gives the head, to be sent with the first of the body.
  std::string begin_answer(const DownloadHead& head, const Destination& place, bool is_chunked) {
    if (head.is_private) note_private_files(place);
    auto text =
        fmt::format("HTTP/1.1 {} {}\r\n{}", head.status,
                    std::string(http::obsolete_reason(http::int_to_status(head.status))), head.headers);
    if (head.length) text += fmt::format("Content-Length: {}\r\n", *head.length);
    if (is_chunked) text += "Transfer-Encoding: chunked\r\n";
    return text + (stays_open_ ? "\r\n" : "Connection: close\r\n\r\n");
  }

  /// Other hosts must be shut before the sandbox has the first byte.
  void note_private_files(const Destination& place) {
    const auto is_settled = [this] {
      const auto rules = gateway_.rules();
      // What a package manager fetches to show its registries is a well-known package, and is thrown away.
      return rules->has_private_files || !rules->is_building || rules->learns;
    };
    if (is_settled()) return;
    wait_for<void>([&](auto done) { gateway_.terms().note_private_files(std::move(done)); });
    wait_for<void>([&](auto done) { gateway_.refresh(std::move(done)); });
    if (!is_settled())
      throw TurnedDown({place, Passage::failed, "the server cannot write to its state directory"});
  }

  void send(std::string& bytes) {
    has_begun_answer_ = true;
    stream_.write(bytes);
    bytes.clear();
  }

  Gateway& gateway_;
  std::optional<Destination> tunnelled_;
  std::function<void(const Destination&)> on_destination_;
  BlockingStream stream_;
  DownloadSource source_;
  DownloadCache cache_;
  boost::beast::flat_buffer unparsed_{std::size_t{4} * kMaxAskBytes};
  bool uses_tls_ = false;
  bool has_asked_ = false;
  bool has_used_cache_ = false;
  bool has_begun_answer_ = false;
  bool takes_chunks_ = false;
  bool stays_open_ = false;
};

}  // namespace

void serve_downloads(Gateway& gateway, DownloadClient client) noexcept try {
  DownloadSession(gateway, std::move(client)).run();
} catch (const TransportError&) {
  // The sandbox has gone, so there is nobody to tell.
  return;
} catch (const std::exception& error) {
  log::warning("download_failed", {{"reason", error.what()}});
}

}  // namespace sandbox::net

#include "protocol/http/endpoint.hpp"

#include <limits>

#include "core/base/log.hpp"
#include "protocol/http/mcp_headers.hpp"
#include "protocol/sandboxd/sandboxd.hpp"

namespace sandbox::protocol::http {
namespace {

using Clock = std::chrono::steady_clock;

/// Well within what clients and proxies allow a silent connection.
constexpr auto kKeepAliveInterval = std::chrono::seconds(10);
/// Of sessions, and of calls in flight.
constexpr std::int64_t kPerConnection = 4;
/// As nginx logs it. Nobody is there to read it.
constexpr int kClientLeft = 499;

struct Refusal {
  int status = 400;
  RpcError error;
  Json id;
};

bool is_call(const Json& message) { return message.contains("id") && message.contains("method"); }

void require_stream_accepted(const Exchange& exchange, const Json& id) {
  if (const auto accepted = accepted_by(exchange); !accepted.events && !accepted.anything) {
    throw Refusal{406, {RpcError::kInvalidRequest, "This answer is a stream. Accept text/event-stream."}, id};
  }
}

/// Sends `contents`, and then all that follows, until it is over or the client has gone.
void relay(EventStream& stream, Mailbox::Contents contents, Mailbox& mailbox, std::int64_t reader = 0) {
  Clock::time_point last_sent;
  for (;; contents = mailbox.take(reader)) {
    if (contents.response) contents.messages.push_back(std::move(contents.response->text));
    for (const auto& message : contents.messages) {
      if (!stream.send("message", message)) return;
      last_sent = Clock::now();
    }
    if (contents.is_over || stream.connection.is_gone()) return;
    if (last_sent != Clock::time_point() && Clock::now() - last_sent < kKeepAliveInterval) continue;
    if (!stream.comment("keep-alive")) return;
    last_sent = Clock::now();
  }
}

void log_message(const Json& message) {
  Details fields;
  const auto add = [&](const char* name, const Json& value) {
    if (value.is_string()) fields.emplace_back(name, abbreviate(value.get_ref<const std::string&>(), 80));
  };
  add("method", message.is_array() ? Json("batch") : member_or_empty(message, "method"));
  add("name", member_or_empty(member_or_empty(message, "params"), "name"));
  log::info("mcp_request", fields);
}

}  // namespace

/// What a message costs the server until it is answered.
struct Endpoint::Load {
  Load(Quota& all_bytes, Quota& all_calls) : bytes(all_bytes), calls(all_calls) {}

  Quota::Share bytes;
  Quota::Share calls;
  std::int64_t size = 0;
};

/// A message that has been passed on, for as long as its connection waits for the answer.
struct Endpoint::Post {
  // NOLINTNEXTLINE(bugprone-exception-escape): cancelling only sends messages.
  ~Post() {
    // In the modern era, leaving is how a client cancels. The session is this request's alone.
    if (era == Era::modern && client) client->session->close();
  }

  std::string method;
  Era era = Era::legacy;
  /// Answered as mcp-sandboxd would: with JSON and 200, whatever it asked for.
  bool is_sandboxd = false;
  bool drops_response = false;
  std::shared_ptr<Client> client;
  std::shared_ptr<Mailbox> mailbox = std::make_shared<Mailbox>();

  bool opens_session() const { return method == "initialize" && !is_sandboxd; }
  bool listens() const { return method == "subscriptions/listen" && era == Era::modern; }

  int status_for(std::optional<int> error_code) const {
    if (is_sandboxd) return 200;
    if (error_code == RpcError::kInvalidRequest) return 400;
    // mcp-sandboxd gives an unknown tool this code too.
    return error_code == RpcError::kMethodNotFound && era == Era::modern && method != "tools/call" ? 404
                                                                                                   : 200;
  }
};

Endpoint::Endpoint(const Methods& methods, const Options& options)
    : methods_(methods),
      options_(options),
      clients_(static_cast<std::size_t>(kPerConnection * options.max_connections)),
      bytes_in_flight_(kMaxBytesInFlight),
      calls_in_flight_(kPerConnection * options.max_connections) {}

void Endpoint::handle(Exchange& exchange) try {
  const auto method = exchange.method();
  if (method == "POST") return answer(exchange, start(exchange));
  if (methods_.is_sandboxd()) {
    if (method == "GET") return exchange.send(200, kJson, dump(sandboxd::describe_endpoint(exchange.path())));
    if (method == "DELETE") return exchange.send(204, "", "");
  }
  if (method == "GET" && exchange.header(kSessionHeader)) return stream_news(exchange);
  if (method == "DELETE") return end_session(exchange);
  exchange.set_header("Allow", "POST, DELETE, OPTIONS");
  throw Refusal{
      405,
      {RpcError::kInvalidRequest,
       "POST a JSON-RPC message to this path. A GET needs the Mcp-Session-Id that initialize gave."}};
} catch (const Refusal& refusal) {
  if (refusal.status == 503) exchange.set_header("Retry-After", "1");
  const auto revision = exchange.header(kVersionHeader).value_or("");
  exchange.send(refusal.status, kJson, error_response(refusal.id, refusal.error, revision).text);
}

Json Endpoint::read_message(Exchange& exchange, Load& load) const {
  const bool is_sandboxd = methods_.is_sandboxd();
  const auto limit = is_sandboxd ? sandboxd::kMaxBodyBytes : Incoming::kMaxBytes;
  const auto too_large = [&] {
    const auto reason =
        fmt::format("The message is larger than {}. Send large content in parts.", format_byte_size(limit));
    return is_sandboxd ? Refusal{200, sandboxd::parse_error(reason)}
                       : Refusal{413, {RpcError::kInvalidRequest, reason}};
  };
  const auto unreadable = [&](int status, const std::string& reason) {
    return is_sandboxd ? Refusal{200, sandboxd::read_error(reason)}
                       : Refusal{status, {RpcError::kParseError, reason}};
  };
  if (std::strtoll(exchange.header("Content-Length").value_or("0").c_str(), nullptr, 10) > limit)
    throw too_large();
  if (to_lower(exchange.header("Content-Encoding").value_or("identity")) != "identity") {
    throw unreadable(415, "The body is compressed. Send it without a Content-Encoding.");
  }

  // Charged as it arrives, so that merely announcing a large body takes nothing from others.
  Incoming body;
  const auto end = exchange.read_body([&](std::string_view bytes) {
    load.size += std::ssize(bytes);
    if (load.size > limit || (load.size > kSmallMessageBytes && !load.bytes.grow_to(load.size))) return false;
    body.append(bytes);
    return true;
  });
  if (end == BodyEnd::unwanted) throw load.size > limit ? too_large() : Refusal{503, too_many_bytes()};
  if (end == BodyEnd::too_slow) {
    throw unreadable(408, fmt::format("The request did not arrive within {} s. Send it faster, or raise "
                                      "SANDBOX_MCP_HTTP_READ_TIMEOUT_SECONDS.",
                                      options_.read_timeout_seconds));
  }
  if (end == BodyEnd::malformed) {
    throw unreadable(400, "The body ended early, or its chunks are malformed. Check its Content-Length.");
  }
  auto message = is_sandboxd ? sandboxd::tidy(body.parse()) : body.parse();
  if (!message) throw Refusal{is_sandboxd ? 200 : 400, message.error(), body.salvaged_id()};
  return std::move(*message);
}

std::shared_ptr<Endpoint::Post> Endpoint::start(Exchange& exchange) {
  const auto load = std::make_shared<Load>(bytes_in_flight_, calls_in_flight_);
  auto message = read_message(exchange, *load);
  if (options_.logs_mcp_requests) log_message(message);
  auto post = std::make_shared<Post>();
  post->drops_response = methods_.is_sandboxd() && sandboxd::lend_id(message);
  const auto& id = member_or_empty(message, "id");
  const auto& method = member_or_empty(message, "method");
  const auto& params = member_or_empty(message, "params");
  try {
    // The session says what is wrong with one that is malformed.
    if (is_id(id) && method.is_string() && params.is_object()) {
      post->method = method.get<std::string>();
      post->era = checked_era(exchange, post->method, params);
    }
    post->is_sandboxd = methods_.is_sandboxd() && post->era == Era::legacy;
    if (!post->is_sandboxd && !post->opens_session()) check_version_header(exchange);
  } catch (const RpcError& error) {
    throw Refusal{error.code == RpcError::kMethodNotFound ? 404 : 400, error, id};
  }
  post->client = client_for(exchange, *post, id);
  if (post->listens()) {
    require_stream_accepted(exchange, id);
    if (!exchange.reserve_stream()) throw Refusal{503, {RpcError::kInternalError, kTooManyStreams}, id};
  }
  // A notification or a response always passes, since it may end a call.
  const auto calls =
      message.is_array() ? std::ranges::count_if(message, is_call) : std::int64_t{is_call(message)};
  if (!load->calls.grow_to(calls)) {
    throw Refusal{
        503, {RpcError::kInternalError, "Too many requests are in flight. Wait for some to end."}, id};
  }
  const auto finish = [mailbox = post->mailbox, load](std::optional<RpcResponse> response) {
    mailbox->finish(std::move(response));
  };
  ReturnPath path{std::bind_front(&Mailbox::post, post->mailbox), finish};
  // Unlike progress, a question cannot do without a stream.
  if (post->client->news && methods_.may_ask(post->method, params) && accepted_by(exchange).events &&
      exchange.reserve_stream()) {
    path.is_heard = [waiting = std::weak_ptr(post)] { return !waiting.expired(); };
  }
  post->client->session->receive(message, load->size, path);
  return post;
}

std::shared_ptr<Client> Endpoint::client_for(Exchange& exchange, const Post& post, const Json& id) {
  const auto session_id = exchange.header(kSessionHeader);
  Session::Terms terms{.revision = exchange.header(kVersionHeader).value_or(std::string(kBatchRevision))};
  if (methods_.is_sandboxd()) terms.max_response_bytes = std::numeric_limits<std::int64_t>::max();
  std::shared_ptr<Mailbox> news;
  if (post.is_sandboxd) {
    // Only a label there, which calls with the same id may share.
    if (session_id || post.method == "initialize")
      exchange.set_header(kSessionHeader, session_id.value_or(new_uuid()));
  } else if (post.opens_session()) {
    news = std::make_shared<Mailbox>();
    terms.send = std::bind_front(&Mailbox::post, news);
  } else if (post.era == Era::legacy && session_id) {
    return named_client(exchange, id);
  }
  return std::make_shared<Client>(Client{std::make_shared<Session>(methods_, std::move(terms)), news});
}

std::shared_ptr<Client> Endpoint::named_client(const Exchange& exchange, const Json& id) {
  const auto session_id = exchange.header(kSessionHeader);
  if (!session_id) {
    throw Refusal{400,
                  {RpcError::kInvalidRequest, "This needs the Mcp-Session-Id header that initialize gave."}};
  }
  if (auto client = clients_.find(*session_id)) return client;
  throw Refusal{
      404, {RpcError::kInvalidRequest, "This session has ended. Start another with initialize."}, id};
}

void Endpoint::answer(Exchange& exchange, const std::shared_ptr<Post>& post) {
  const auto accepted = post->is_sandboxd ? Accepted() : accepted_by(exchange);
  const auto start = Clock::now();
  // The status goes first, so a stream begins only once there is something to say. Without room for one, a
  // call does without its progress.
  Mailbox::Contents contents;
  bool streams = false;
  while (!contents.is_over && !streams) {
    contents = post->mailbox->take();
    if (contents.is_empty() && exchange.connection().is_gone())
      return exchange.send(kClientLeft, kJson, "{}");
    const bool is_due =
        !contents.messages.empty() || (!contents.is_over && Clock::now() - start > kKeepAliveInterval);
    streams = is_due && (accepted.events || post->listens()) && exchange.reserve_stream();
  }
  auto& response = contents.response;
  if (!streams && (!response || post->drops_response)) {
    return exchange.send(post->is_sandboxd ? sandboxd::kAcceptedStatus : 202, "", "");
  }
  const auto error_code = response ? response->error_code : std::nullopt;
  if (post->opens_session() && !error_code) exchange.set_header(kSessionHeader, clients_.add(post->client));
  const int status = post->status_for(error_code);
  streams = streams || (status == 200 && accepted.events && !accepted.json && exchange.reserve_stream());
  if (!streams) return exchange.send(status, kJson, std::move(response->text));
  exchange.send_events([post, first = std::make_shared<Mailbox::Contents>(std::move(contents))](
                           EventStream& stream) { relay(stream, std::move(*first), *post->mailbox); });
}

void Endpoint::stream_news(Exchange& exchange) {
  const auto client = named_client(exchange);
  require_stream_accepted(exchange, nullptr);
  // The newest stream wins, since an earlier one may be dead without this end knowing.
  exchange.send_events(
      [client](EventStream& stream) { relay(stream, {}, *client->news, client->news->replace_reader()); });
}

void Endpoint::end_session(Exchange& exchange) {
  const auto client = named_client(exchange);
  clients_.remove(*exchange.header(kSessionHeader));
  client->session->close();
  client->news->finish(std::nullopt);
  exchange.send(204, "", "");
}

}  // namespace sandbox::protocol::http

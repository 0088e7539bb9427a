#include "protocol/mcp/session.hpp"

#include <algorithm>

#include "core/base/log.hpp"

namespace sandbox::protocol {
namespace {

constexpr std::size_t kMaxCallsInFlight = 512;
constexpr std::size_t kMaxSubscriptions = 256;

RpcError too_many_subscriptions() {
  return {RpcError::kInvalidParams,
          fmt::format("A client may follow {} resources. Drop some, or follow a list.", kMaxSubscriptions)};
}

}  // namespace

std::string Session::revision() const {
  const std::scoped_lock lock(mutex_);
  return terms_.revision;
}

void Session::receive(const Json& message, std::int64_t bytes, const ReturnPath& path) {
  if (!message.is_array()) return receive_one(message, bytes, path, false);
  if (revision() != kBatchRevision || message.empty()) {
    return path.finish(error_response(
        nullptr,
        {RpcError::kInvalidRequest,
         fmt::format("Only revision {} has batches, and never empty ones. Send one message at a time.",
                     kBatchRevision)},
        revision()));
  }
  struct Gathered {
    std::mutex mutex;
    std::vector<std::string> responses;
    std::size_t delivered = 0;
  };
  const auto gather = [finish = path.finish, size = message.size(),
                       gathered = std::make_shared<Gathered>()](std::optional<RpcResponse> response) {
    const std::scoped_lock lock(gathered->mutex);
    if (response) gathered->responses.push_back(std::move(response->text));
    if (++gathered->delivered < size) return;
    if (gathered->responses.empty()) return finish(std::nullopt);
    finish(RpcResponse{"[" + join(gathered->responses, ",") + "]"});
  };
  for (const auto& one : message) receive_one(one, std::ssize(dump(one)), {path.send, gather}, true);
}

void Session::receive_one(const Json& message, std::int64_t bytes, const ReturnPath& path, bool is_batched) {
  const auto& id = member_or_empty(message, "id");
  const auto& method = member_or_empty(message, "method");
  // A response must not be answered in turn, whatever is wrong with it.
  if (!message.contains("method") && (message.contains("result") || message.contains("error"))) {
    methods_.open_questions().receive(*client_, message);
    return path.finish(std::nullopt);
  }
  try {
    if (member_or_empty(message, "jsonrpc") != "2.0" || !method.is_string() ||
        (message.contains("id") && !is_id(id))) {
      throw RpcError{
          RpcError::kInvalidRequest,
          R"(A request is an object with "jsonrpc": "2.0", a "method" string, and an "id" that is a string or an integer.)"};
    }
    const auto& params = member_or_empty(message, "params");
    if (!is_id(id)) {
      if (method == "notifications/cancelled" && params.contains("requestId")) cancel(params.at("requestId"));
      return path.finish(std::nullopt);
    }
    if (!params.is_object()) throw methods_.invalid_params("params must be an object.");
    start_call(admit(id, bytes, path), message, path, is_batched);
  } catch (const RpcError& error) {
    path.finish(error_response(id, error, revision()));
  }
}

Session::Ticket Session::admit(const Json& id, std::int64_t bytes, const ReturnPath& path) {
  const auto key = dump(id);
  const std::scoped_lock lock(mutex_);
  if (calls_.contains(key)) {
    throw RpcError{RpcError::kInvalidRequest, "This id is in use by a request in flight. Pick another."};
  }
  if (calls_.size() >= kMaxCallsInFlight) {
    throw RpcError{RpcError::kInternalError,
                   fmt::format("{} requests are in flight. Wait for some to end.", kMaxCallsInFlight)};
  }
  auto bytes_in_flight = bytes;
  for (const auto& [other, call] : calls_) bytes_in_flight += call.bytes;
  if (bytes_in_flight > kMaxBytesInFlight && bytes > kSmallMessageBytes) throw too_many_bytes();
  const auto& call = calls_[key] = {.bytes = bytes, .path = path};
  return {id, call.cancellation.get_token()};
}

void Session::start_call(const Ticket& ticket, const Json& message, const ReturnPath& path, bool is_batched) {
  const auto& params = member_or_empty(message, "params");
  Caller caller{.cancellation = ticket.cancellation};
  const auto self = shared_from_this();
  if (const auto& token = member_or_empty(member_or_empty(params, "_meta"), "progressToken"); is_id(token)) {
    caller.on_progress = [self, ticket, token](const Progress& made) {
      self->with_call(ticket, [&](Call& call) {
        call.path.send(
            notification("notifications/progress",
                         {{"progressToken", token}, {"progress", ++call.progress}, {"message", made.text}}));
      });
    };
  }
  try {
    const auto method = message.at("method").get<std::string>();
    const auto era = era_of(method, params);
    if (era == Era::modern && is_batched) {
      throw RpcError{
          RpcError::kInvalidRequest,
          fmt::format("Revision {} has no batches. Send this request by itself.", kModernRevision)};
    }
    if (era == Era::modern && method == "subscriptions/listen") return listen(ticket, params);
    if (era == Era::legacy && method == "resources/subscribe") {
      return subscribe(ticket, string_param(params, "uri"));
    }
    if (era == Era::legacy && method == "resources/unsubscribe") {
      return unsubscribe(ticket, string_param(params, "uri"));
    }
    Methods::Request request{method, params, era, caller};
    if (method == "initialize") shows_forms_ = shows_forms(member_or_empty(params, "capabilities"));
    if (shows_forms_ && terms_.send && path.is_heard && revision() >= kFirstElicitingRevision) {
      request.way_to_ask = {client_, path.send, path.is_heard, caller.cancellation};
    }
    methods_.handle(request, [self, ticket, method](Outcome outcome) {
      if (method == "initialize" && outcome) {
        const std::scoped_lock lock(self->mutex_);
        self->terms_.revision = outcome->at("protocolVersion").get<std::string>();
      }
      self->end_call(ticket, std::move(outcome));
    });
  } catch (const RpcError& error) {
    end_call(ticket, tl::unexpected<RpcError>(error));
  } catch (const std::exception& bug) {
    log::error("unexpected_exception", {{"reason", bug.what()}});
    end_call(ticket,
             tl::unexpected<RpcError>(
                 {RpcError::kInternalError, "The server hit an unexpected error; its log has the cause."}));
  }
}

void Session::cancel(const Json& id) {
  std::unique_lock lock(mutex_);
  const auto call = calls_.extract(dump(id));
  lock.unlock();
  if (!call) return;
  // Outside the lock, since this runs callbacks that may answer the call.
  call.mapped().cancellation.request_stop();
  methods_.open_questions().withdraw_abandoned();
  call.mapped().path.finish(std::nullopt);
}

void Session::stop_asking() {
  client_->has_left = true;
  if (shows_forms_) methods_.open_questions().withdraw_abandoned();
}

void Session::close() {
  std::unique_lock lock(mutex_);
  auto calls = std::exchange(calls_, {});
  watches_.clear();
  lock.unlock();
  stop_asking();
  for (auto& [key, call] : calls) {
    call.cancellation.request_stop();
    call.path.finish(std::nullopt);
  }
}

void Session::with_call(const Ticket& ticket, const std::function<void(Call&)>& action) {
  const std::scoped_lock lock(mutex_);
  const auto call = calls_.find(dump(ticket.id));
  if (call == calls_.end() || call->second.cancellation.get_token() != ticket.cancellation) return;
  action(call->second);
  calls_changed_.notify_all();
}

void Session::end_call(const Ticket& ticket, Outcome outcome) {
  auto response =
      outcome ? RpcResponse{dump({{"jsonrpc", "2.0"}, {"id", ticket.id}, {"result", std::move(*outcome)}})}
              : error_response(ticket.id, outcome.error(), revision());
  if (outcome && std::ssize(response.text) > terms_.max_response_bytes) {
    const auto message =
        fmt::format("The result is {}, and clients take at most {}. Ask for less, or use collect_artifacts.",
                    format_byte_size(std::ssize(response.text)), format_byte_size(terms_.max_response_bytes));
    response = error_response(ticket.id, {RpcError::kInternalError, message}, revision());
  }
  with_call(ticket, [&](Call& call) {
    call.path.finish(std::move(response));
    calls_.erase(dump(ticket.id));
  });
}

void Session::await_calls(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  calls_changed_.wait_for(lock, patience, [this] {
    return std::ranges::all_of(calls_, [](const auto& entry) { return entry.second.is_listening; });
  });
}

void Session::listen(const Ticket& ticket, const Json& params) {
  const auto uris = methods_.subscriptions().accept(member_or_empty(params, "notifications"));
  if (uris.size() > kMaxSubscriptions) throw too_many_subscriptions();
  // Weak, since the session holds the watch.
  const auto tell = [weak = weak_from_this(), ticket](const char* method, Json news) {
    const auto self = weak.lock();
    if (!self) return;
    news["_meta"]["io.modelcontextprotocol/subscriptionId"] = ticket.id;
    self->with_call(ticket, [&](Call& call) {
      call.is_listening = true;
      call.path.send(notification(method, std::move(news)));
    });
  };
  // The lists of tools and resources never change, so news of them is not among what is accepted.
  const auto accepted = uris.empty() ? Json::object() : Json{{"resourceSubscriptions", uris}};
  with_call(ticket, [&](Call& call) {
    call.watch = methods_.subscriptions().watch(
        uris, [=] { tell("notifications/subscriptions/acknowledged", {{"notifications", accepted}}); },
        [=](const std::string& uri) { tell("notifications/resources/updated", {{"uri", uri}}); });
  });
}

void Session::subscribe(const Ticket& ticket, const std::string& uri) {
  if (!terms_.send) {
    throw RpcError{RpcError::kInvalidRequest,
                   fmt::format("Updates need a session. Send the Mcp-Session-Id that initialize gave, or use "
                               "subscriptions/listen of revision {}.",
                               kModernRevision)};
  }
  const std::scoped_lock lock(mutex_);
  if (watches_.size() >= kMaxSubscriptions && !watches_.contains(uri)) throw too_many_subscriptions();
  watches_[uri] = methods_.subscriptions().watch(
      {uri}, [self = shared_from_this(), ticket] { self->end_call(ticket, Json::object()); },
      [send = terms_.send](const std::string& changed) {
        send(notification("notifications/resources/updated", {{"uri", changed}}));
      });
}

void Session::unsubscribe(const Ticket& ticket, const std::string& uri) {
  {
    const std::scoped_lock lock(mutex_);
    watches_.erase(uri);
  }
  end_call(ticket, Json::object());
}

}  // namespace sandbox::protocol

#include "protocol/session.hpp"

#include <fmt/format.h>

#include "core/log.hpp"

namespace sandbox::protocol {
namespace {

constexpr std::size_t kMaxCallsInFlight = 512;
/// A call that waits for its turn holds its arguments.
constexpr std::int64_t kMaxBytesInFlight = 64 * kMiB;
/// The official clients drop the whole connection at a message of 10 MiB.
constexpr std::int64_t kMaxResponseBytes = 9 * kMiB;

bool is_id(const Json& id) { return id.is_string() || id.is_number_integer(); }

std::string notification(const char* method, Json params) {
  return dump({{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}});
}

Json error_body(const RpcError& error) {
  Json body{{"code", error.code}, {"message", error.message}};
  if (error.data) body["data"] = *error.data;
  return body;
}

std::string response(const Json& id, Outcome outcome) {
  auto text =
      dump({{"jsonrpc", "2.0"},
            {"id", id},
            {outcome ? "result" : "error", outcome ? std::move(*outcome) : error_body(outcome.error())}});
  if (std::ssize(text) <= kMaxResponseBytes || !outcome) return text;
  return response(
      id, tl::unexpected<RpcError>(
              {RpcError::kInternalError,
               fmt::format(
                   "The result is {}, and clients take at most {}. Ask for less, or use collect_artifacts.",
                   format_byte_size(std::ssize(text)), format_byte_size(kMaxResponseBytes))}));
}

}  // namespace

void Session::receive(const Incoming& incoming) {
  if (incoming.is_blank()) return;
  const auto message = incoming.parse();
  if (!message) return send_(error_response(incoming.salvaged_id(), message.error()));
  uncharged_bytes_ = incoming.size();
  if (message->is_array()) return receive_batch(*message);
  receive_one(*message, [this](std::optional<std::string> text) {
    if (text) send_(std::move(*text));
  });
}

void Session::receive_batch(const Json& batch) {
  if (revision_ != kBatchRevision || batch.empty()) {
    return send_(error_response(
        nullptr,
        {RpcError::kInvalidRequest,
         fmt::format("Only revision {} has batches, and never empty ones. Send one message per line.",
                     kBatchRevision)}));
  }
  struct Gathered {
    std::mutex mutex;
    std::vector<std::string> responses;
    std::size_t delivered = 0;
  };
  const Deliver gather = [this, size = batch.size(),
                          gathered = std::make_shared<Gathered>()](std::optional<std::string> text) {
    const std::scoped_lock lock(gathered->mutex);
    if (text) gathered->responses.push_back(std::move(*text));
    if (++gathered->delivered == size && !gathered->responses.empty()) {
      send_("[" + join(gathered->responses, ",") + "]");
    }
  };
  for (const auto& message : batch) receive_one(message, gather);
}

void Session::receive_one(const Json& message, const Deliver& deliver) {
  const auto member = [&](const char* name) { return message.contains(name) ? &message.at(name) : nullptr; };
  const auto* id = member("id");
  const auto* method = member("method");
  const auto* version = member("jsonrpc");
  const auto refuse = [&](int code, const char* text) {
    deliver(error_response(id != nullptr ? *id : Json(), {code, text}));
  };
  // This server sends no requests, so a response answers nothing, and must not be answered in turn.
  if (method == nullptr && (message.contains("result") || message.contains("error"))) {
    return deliver(std::nullopt);
  }
  if (version == nullptr || *version != "2.0" || method == nullptr || !method->is_string() ||
      (id != nullptr && !is_id(*id))) {
    return refuse(
        RpcError::kInvalidRequest,
        R"(A request is an object with "jsonrpc": "2.0", a "method" string, and an "id" that is a string or an integer.)");
  }
  const auto& params = member_or_empty(message, "params");
  if (id == nullptr) {
    if (*method == "notifications/cancelled" && params.contains("requestId")) cancel(params.at("requestId"));
    return deliver(std::nullopt);
  }
  if (!params.is_object()) return refuse(RpcError::kInvalidParams, "params must be an object.");
  start_call(*id, method->get<std::string>(), params, deliver);
}

void Session::start_call(const Json& id, const std::string& method, const Json& params,
                         const Deliver& deliver) {
  const auto key = dump(id);
  const auto serial = ++last_serial_;
  Caller caller;
  {
    const std::scoped_lock lock(mutex_);
    if (calls_.contains(key)) {
      return deliver(error_response(
          id, {RpcError::kInvalidRequest, "This id is in use by a request in flight. Pick another."}));
    }
    if (calls_.size() >= kMaxCallsInFlight) {
      return deliver(error_response(
          id, {RpcError::kInternalError,
               fmt::format("{} requests are in flight. Wait for some to end.", kMaxCallsInFlight)}));
    }
    auto bytes_in_flight = uncharged_bytes_;
    for (const auto& [other, call] : calls_) bytes_in_flight += call.bytes;
    // Small ones always pass, since one of them may be what ends the others' wait.
    if (bytes_in_flight > kMaxBytesInFlight && uncharged_bytes_ > 16 * kKiB) {
      return deliver(error_response(
          id,
          {RpcError::kInternalError, fmt::format("Requests of {} in all are in flight. Wait for some to end.",
                                                 format_byte_size(kMaxBytesInFlight))}));
    }
    caller.cancellation =
        (calls_[key] = {.serial = serial, .bytes = std::exchange(uncharged_bytes_, 0), .deliver = deliver})
            .cancellation.get_token();
  }
  const auto meta = params.value("_meta", Json());
  const auto token = meta.contains("progressToken") ? meta.at("progressToken") : Json();
  if (is_id(token)) {
    caller.on_progress = [=, this](const std::string& text) { report_progress(key, serial, token, text); };
  }

  const auto respond = [=, this](Outcome outcome) {
    end_call(key, serial, response(id, std::move(outcome)));
  };
  try {
    const auto era = era_of(method, params);
    if (era == Era::modern && method == "subscriptions/listen") {
      // Nothing here can be subscribed to, so the stream stays silent until the client cancels it.
      send_(notification(
          "notifications/subscriptions/acknowledged",
          {{"_meta", {{"io.modelcontextprotocol/subscriptionId", id}}}, {"notifications", Json::object()}}));
      return end_call(key, serial, std::nullopt);
    }
    methods_.handle({method, params, era, caller}, [=, this](Outcome outcome) {
      if (method == "initialize" && outcome) revision_ = outcome->at("protocolVersion").get<std::string>();
      respond(std::move(outcome));
    });
  } catch (const RpcError& error) {
    respond(tl::unexpected<RpcError>(error));
  } catch (const std::exception& bug) {
    log::error("unexpected_exception", {{"reason", bug.what()}});
    respond(tl::unexpected<RpcError>(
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
  call.mapped().deliver(std::nullopt);
}

void Session::report_progress(const std::string& key, std::uint64_t serial, const Json& token,
                              const std::string& text) {
  const std::scoped_lock lock(mutex_);
  const auto call = calls_.find(key);
  if (call == calls_.end() || call->second.serial != serial) return;
  send_(notification("notifications/progress",
                     {{"progressToken", token}, {"progress", ++call->second.progress}, {"message", text}}));
}

void Session::end_call(const std::string& key, std::uint64_t serial, std::optional<std::string> response) {
  const std::scoped_lock lock(mutex_);
  const auto call = calls_.find(key);
  if (call == calls_.end() || call->second.serial != serial) return;
  call->second.deliver(std::move(response));
  calls_.erase(call);
  call_ended_.notify_all();
}

void Session::await_calls(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  call_ended_.wait_for(lock, patience, [this] { return calls_.empty(); });
}

std::string Session::error_response(const Json& id, const RpcError& error) const {
  Json message{{"jsonrpc", "2.0"}, {"id", is_id(id) ? id : Json()}, {"error", error_body(error)}};
  // From this revision on, an id that is not known is left out rather than null.
  if (!is_id(id) && revision_ >= "2025-11-25") message.erase("id");
  return dump(message);
}

}  // namespace sandbox::protocol

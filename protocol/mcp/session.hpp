#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "protocol/mcp/envelope.hpp"
#include "protocol/mcp/methods.hpp"

namespace sandbox::protocol {

/// Where all that one message gives rise to goes. It is kept until that message is answered.
struct ReturnPath {
  /// For what comes before the response.
  Send send;
  /// Called once, as `send` is: with the response, or with nothing if none is due.
  std::function<void(std::optional<RpcResponse>)> finish;
  /// Whether what `send` takes still gets through. Empty if that is not certain enough to ask a question.
  std::function<bool()> is_heard;
};

/// JSON-RPC for one client, whatever the transport: envelopes, batches, progress, cancellation and
/// subscriptions. Safe from any thread. Make it shared, since its calls keep it alive.
class Session : public std::enable_shared_from_this<Session> {
 public:
  struct Terms {
    /// For messages that belong to no request. Empty if the client has no way to get them.
    Send send;
    /// Until `initialize` agrees on another.
    std::string revision{kLegacyRevisions.front()};
    /// The official clients drop the whole connection at a message of 10 MiB.
    std::int64_t max_response_bytes = 9 * kMiB;
  };

  Session(const Methods& methods, Terms terms)
      : methods_(methods),
        terms_(std::move(terms)),
        client_(std::make_shared<OpenQuestions::Client>(terms_.send)) {}

  /// `bytes` is the size of the message's text.
  void receive(const Json& message, std::int64_t bytes, const ReturnPath& path);

  std::string revision() const;

  /// Waits for the calls in flight that will end by themselves, but no longer than `patience`.
  void await_calls(std::chrono::milliseconds patience);

  /// For when no answer can come any more. The calls that wait for one end.
  void stop_asking();

  /// Cancels every call, and ends every subscription.
  void close();

 private:
  struct Call {
    std::stop_source cancellation;
    std::int64_t progress = 0;
    std::int64_t bytes = 0;
    ReturnPath path;
    /// Those of `subscriptions/listen`, which lasts until it is cancelled.
    Subscriptions::Handle watch;
    bool is_listening = false;
  };

  /// Tells a call from a later one that reuses its id.
  struct Ticket {
    Json id;
    std::stop_token cancellation;
  };

  void receive_one(const Json& message, std::int64_t bytes, const ReturnPath& path, bool is_batched);
  /// Throws `RpcError` if there is no room.
  Ticket admit(const Json& id, std::int64_t bytes, const ReturnPath& path);
  void start_call(const Ticket& ticket, const Json& message, const ReturnPath& path, bool is_batched);
  void cancel(const Json& id);
  void end_call(const Ticket& ticket, Outcome outcome);
  /// Runs `action` under the lock, unless the call has ended.
  void with_call(const Ticket& ticket, const std::function<void(Call&)>& action);

  void listen(const Ticket& ticket, const Json& params);
  void subscribe(const Ticket& ticket, const std::string& uri);
  void unsubscribe(const Ticket& ticket, const std::string& uri);

  const Methods& methods_;

  mutable std::mutex mutex_;
  Terms terms_;
  std::shared_ptr<OpenQuestions::Client> client_;
  std::atomic<bool> shows_forms_ = false;
  std::condition_variable calls_changed_;
  /// By the id's JSON text, which keeps 1 and "1" apart.
  std::map<std::string, Call> calls_;
  /// By URI.
  std::map<std::string, Subscriptions::Handle> watches_;
};

}  // namespace sandbox::protocol

#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "protocol/methods.hpp"

namespace sandbox::protocol {

/// JSON-RPC for one client, whatever the transport: envelopes, batches, progress and cancellation.
/// It must outlive the calls that it has started.
class Session {
 public:
  /// Takes one serialised message. Called on any thread, and must not block.
  using Send = std::function<void(std::string)>;

  Session(const Methods& methods, Send send) : methods_(methods), send_(std::move(send)) {}

  /// Call from one thread only.
  void receive(const Incoming& incoming);

  /// Waits for the calls in flight, but no longer than `patience`.
  void await_calls(std::chrono::milliseconds patience);

 private:
  /// Called once per message: with its response, or with nothing if none is due.
  using Deliver = std::function<void(std::optional<std::string>)>;

  struct Call {
    std::stop_source cancellation;
    std::int64_t progress = 0;
    /// Tells it from a later call that reuses its id.
    std::uint64_t serial = 0;
    std::int64_t bytes = 0;
    Deliver deliver;
  };

  void receive_batch(const Json& batch);
  void receive_one(const Json& message, const Deliver& deliver);
  void start_call(const Json& id, const std::string& method, const Json& params, const Deliver& deliver);
  void cancel(const Json& id);
  void report_progress(const std::string& key, std::uint64_t serial, const Json& token,
                       const std::string& text);
  void end_call(const std::string& key, std::uint64_t serial, std::optional<std::string> response);
  std::string error_response(const Json& id, const RpcError& error) const;

  const Methods& methods_;
  Send send_;
  /// As agreed by `initialize`.
  std::string revision_{kLegacyRevisions.front()};
  std::uint64_t last_serial_ = 0;
  /// Of the message at hand, until a call has been charged with them.
  std::int64_t uncharged_bytes_ = 0;

  std::mutex mutex_;
  std::condition_variable call_ended_;
  /// By the id's JSON text, which keeps 1 and "1" apart.
  std::map<std::string, Call> calls_;
};

}  // namespace sandbox::protocol

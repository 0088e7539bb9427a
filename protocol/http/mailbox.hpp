#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "protocol/mcp/envelope.hpp"

namespace sandbox::protocol::http {

/// Carries messages from any thread, which never waits, to the thread of the connection that they go out on.
class Mailbox {
 public:
  struct Contents {
    std::deque<std::string> messages;
    /// Nothing follows.
    bool is_over = false;
    std::optional<RpcResponse> response;

    bool is_empty() const { return messages.empty() && !is_over; }
  };

  void post(std::string message) {
    const std::scoped_lock lock(mutex_);
    auto& messages = contents_.messages;
    // News that a resource has changed need not wait twice. So only progress can pile up, and be dropped.
    if (std::ranges::find(messages, message) != messages.end()) return;
    if (messages.size() == kMaxMessages) messages.pop_front();
    messages.push_back(std::move(message));
    changed_.notify_all();
  }

  void finish(std::optional<RpcResponse> response) {
    const std::scoped_lock lock(mutex_);
    contents_.is_over = true;
    contents_.response = std::move(response);
    changed_.notify_all();
  }

  /// Returns the number to `take` with. For any earlier reader, it is over.
  std::int64_t replace_reader() {
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
    return ++reader_;
  }

  /// Waits for something to take, but only briefly, so that the reader can look whether its client has gone.
  Contents take(std::int64_t reader = 0) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::milliseconds(250),
                      [&] { return reader != reader_ || !contents_.is_empty(); });
    if (reader != reader_) return {.is_over = true};
    return std::exchange(contents_, {.is_over = contents_.is_over});
  }

 private:
  static constexpr std::size_t kMaxMessages = 1024;

  std::mutex mutex_;
  std::condition_variable changed_;
  Contents contents_;
  std::int64_t reader_ = 0;
};

}  // namespace sandbox::protocol::http

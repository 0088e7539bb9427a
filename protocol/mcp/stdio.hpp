#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "guest/shared/descriptor.hpp"
#include "protocol/mcp/session.hpp"

namespace sandbox::protocol {

/// Takes standard output for the protocol, and points descriptor 1 at standard error, since libraries print
/// there. Call it before any of them runs.
Descriptor claim_standard_output();

/// One message per line. It must outlive the calls that it has started.
class StdioTransport {
 public:
  StdioTransport(const Methods& methods, int input, Descriptor output);

  /// Returns at the end of the input, after a short wait for the answers that are still due.
  void serve();

 private:
  void receive(const Incoming& line);
  void enqueue(std::string message);
  void write_messages(const std::stop_token& stop);

  int input_;
  Descriptor output_;
  bool is_sandboxd_;
  std::shared_ptr<Session> session_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  /// The first stays until it is written.
  std::deque<std::string> unsent_;
  std::size_t unsent_bytes_ = 0;
  /// Writes on a thread of its own, so that a client that does not read stalls no actor.
  std::jthread writer_;
};

}  // namespace sandbox::protocol

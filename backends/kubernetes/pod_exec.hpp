#pragma once

#include "backends/kubernetes/cluster.hpp"

namespace sandbox::kubernetes {

/// A short program in a pod, for the steps that come before or go around its guest. Calls block, and throw
/// SANDBOX_BACKEND_ERROR with `action` in the message.
class PodCommand {
 public:
  PodCommand(Cluster& cluster, const Place& place, const Strings& argv, std::string action);
  PodCommand(const PodCommand&) = delete;
  PodCommand& operator=(const PodCommand&) = delete;
  ~PodCommand();

  /// The program cannot be told that its input has ended.
  void write(std::string_view bytes);
  /// The next piece of its output, or nothing once it has ended.
  std::optional<std::string> read();
  /// Throws unless it ends with a code of at most `worst_code`. Returns the start of what is left of its
  /// output.
  std::string finish(int worst_code = 0);
  /// The start of its standard error.
  const std::string& complaint() const { return complaint_; }

 private:
  net::WebSocket::Outcome await(const std::function<void(net::WebSocket::Done)>& start);
  [[noreturn]] void fail(const std::string& reason) const;

  Cluster& cluster_;
  std::shared_ptr<net::WebSocket> socket_;
  std::string action_;
  std::string complaint_;
  /// How it ended, by the kubelet's word.
  Json status_;
};

/// The input and output of a program in a pod. If it ends, its complaint is the reason for the break.
std::shared_ptr<net::Duplex> open_stream(Cluster& cluster, const Place& place, const Strings& argv);

}  // namespace sandbox::kubernetes

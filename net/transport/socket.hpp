#pragma once

#include <chrono>
#include <span>
#include <string_view>

#include "guest/shared/descriptor.hpp"
#include "net/transport/endpoint.hpp"
#include "net/transport/tls.hpp"

namespace sandbox::net {

/// A connection, as to an engine: plain, under TLS or through a program. Once made it never blocks, and
/// belongs to no event loop, so a worker can hand it to the I/O thread.
class Socket {
 public:
  struct Step {
    enum Outcome { moved, needs_input, needs_room, ended, failed };
    Outcome outcome = moved;
    std::size_t bytes = 0;
  };

  /// Throws `TransportError`.
  Socket(const Endpoint& endpoint, std::chrono::seconds timeout);
  /// Takes over one that is connected.
  explicit Socket(Descriptor connected);

  /// All further bytes go through the session.
  void secure(TlsSession session) { session_ = std::move(session); }
  void end_output();

  int descriptor() const { return descriptor_.get(); }
  Step read(std::span<char> room);
  Step write(std::string_view bytes);
  /// Why a step failed, or what the program said before it ended. May be empty.
  std::string complaint() const;

 private:
  void start(const os::Program& program);
  Step after_plain(ssize_t count, Step::Outcome if_blocked);
  Step after_tls(int result, std::size_t count);

  Descriptor descriptor_;
  TlsSession session_{nullptr, nullptr};
  Descriptor program_errors_;
  mutable std::string program_said_;
  std::unique_ptr<os::ChildProcess> program_;
  std::string failure_;
};

}  // namespace sandbox::net

#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "core/os/child_process.hpp"

namespace sandbox::net {

// In net/transport/tls.hpp.
class TlsClient;

struct Endpoint {
  /// A host, or with no port the path of a Unix socket.
  std::string address;
  std::string port;
  std::shared_ptr<const TlsClient> tls;
  /// If set, nothing is dialled: this program's input and output are the connection.
  std::optional<os::Program> through;

  bool is_local() const { return port.empty() && !through; }
};

/// No response came.
struct TransportError : std::runtime_error {
  TransportError(const std::string& reason, bool was_timeout)
      : std::runtime_error(reason), timed_out(was_timeout) {}
  bool timed_out;
};

}  // namespace sandbox::net

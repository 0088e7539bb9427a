#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/os/child_process.hpp"
#include "net/transport/failures.hpp"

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
};

}  // namespace sandbox::net

#pragma once

#include "core/base/certificates.hpp"
#include "net/transport/tls.hpp"

// The TLS of the downloads mode. Setting it up is slow, so it is kept. Safe from any thread.
namespace sandbox::net {

/// Towards a sandbox, as `host`.
TlsSession accept_tls(int socket, const Certified& authority, const std::string& host);

/// Towards a registry, which this machine's authorities or `extra_authorities` must vouch for.
TlsSession connect_tls(int socket, const std::string& extra_authorities, const std::string& host);

}  // namespace sandbox::net

#pragma once

#include <memory>
#include <string>

struct ssl_ctx_st;
struct ssl_st;

namespace sandbox::net {

/// All in PEM.
struct TlsTerms {
  /// The only ones to trust. If empty, the machine's own are.
  std::string authorities;
  /// The client's, with any intermediate ones after it. May be empty.
  std::string certificate;
  std::string key;
  /// What the server's certificate must name, if not the host that is dialled.
  std::string server_name;
};

using TlsSession = std::unique_ptr<ssl_st, void (*)(ssl_st*)>;

/// There is no way to turn verification off. Safe from several threads.
class TlsClient {
 public:
  /// Throws `TransportError` for terms that cannot be used.
  explicit TlsClient(const TlsTerms& terms);

  /// The handshake comes with the first read or write, and no byte is sent to a server that fails it.
  TlsSession begin(int socket, const std::string& host) const;

 private:
  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
  std::string server_name_;
};

/// Why this thread's last call on the session failed.
std::string tls_failure(const ssl_st& session);

}  // namespace sandbox::net

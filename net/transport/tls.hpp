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
  /// This side's own, with any intermediate ones after it. May be empty.
  std::string certificate;
  std::string key;
  /// What the server's certificate must name, if not the host that is dialled.
  std::string server_name;
  /// The machine's own authorities are trusted too, and `authorities` need not hold any.
  bool adds_to_machines = false;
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

/// Asks nothing of its clients. Safe from several threads.
class TlsServer {
 public:
  /// Takes the certificate and the key.
  explicit TlsServer(const TlsTerms& terms);

  TlsSession begin(int socket) const;

 private:
  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
};

/// Why this thread's last call on the session failed.
std::string tls_failure(const ssl_st& session);

}  // namespace sandbox::net

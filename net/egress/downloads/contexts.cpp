#include "net/egress/downloads/contexts.hpp"

#include <map>
#include <mutex>

#include <openssl/ssl.h>

namespace sandbox::net {
namespace {

/// Keeps what was made for each key. A sandbox can ask for any number of names, so it starts anew when full.
template <class T>
class Memo {
 public:
  template <class Make>
  std::shared_ptr<const T> get(const std::string& key, Make make) {
    constexpr std::size_t kMostKept = 64;
    const std::scoped_lock lock(mutex_);
    if (const auto found = kept_.find(key); found != kept_.end()) return found->second;
    if (kept_.size() == kMostKept) kept_.clear();
    return kept_.emplace(key, std::make_shared<const T>(make())).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const T>> kept_;
};

}  // namespace

TlsSession accept_tls(int socket, const Certified& authority, const std::string& host) {
  static Memo<TlsServer> servers;
  const auto make = [&] {
    const auto [certificate, key] = certify_host(authority, host);
    return TlsServer({.certificate = certificate, .key = key});
  };
  return servers.get(authority.certificate + host, make)->begin(socket);
}

TlsSession connect_tls(int socket, const std::string& extra_authorities, const std::string& host) {
  static Memo<TlsClient> clients;
  const auto make = [&] { return TlsClient({.authorities = extra_authorities, .adds_to_machines = true}); };
  auto session = clients.get(extra_authorities, make)->begin(socket, host);
  SSL_set_read_ahead(session.get(), 1);
  return session;
}

}  // namespace sandbox::net

#include "net/transport/tls.hpp"

#include <cstdlib>
#include <vector>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "net/transport/failures.hpp"

namespace sandbox::net {
namespace {

using Certificate = std::unique_ptr<X509, void (*)(X509*)>;

auto reader_of(const std::string& text) {
  return std::unique_ptr<BIO, int (*)(BIO*)>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())),
                                             BIO_free);
}

/// Or the library would ask on the terminal, which may be an MCP client's.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*is_writing*/, void* /*data*/) { return -1; }

void require(bool holds, const std::string& fault) {
  ERR_clear_error();
  if (!holds) throw TransportError(fault);
}

std::vector<Certificate> read_certificates(const std::string& text) {
  const auto reader = reader_of(text);
  std::vector<Certificate> certificates;
  while (auto* next = PEM_read_bio_X509(reader.get(), nullptr, no_passphrase, nullptr)) {
    certificates.emplace_back(next, X509_free);
  }
  return certificates;
}

void trust(SSL_CTX* context, const TlsTerms& terms) {
  if (terms.authorities.empty() || terms.adds_to_machines) {
    require(SSL_CTX_set_default_verify_paths(context) == 1, "this machine trusts no authority");
    // A release's own OpenSSL looks in /etc/ssl, where Fedora and its relatives keep nothing that it reads.
    const bool is_named = std::getenv("SSL_CERT_FILE") != nullptr || std::getenv("SSL_CERT_DIR") != nullptr;
    if (!is_named) SSL_CTX_load_verify_file(context, "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem");
    ERR_clear_error();
  }
  if (terms.authorities.empty()) return;
  auto* store = SSL_CTX_get_cert_store(context);
  const auto authorities = read_certificates(terms.authorities);
  require(!authorities.empty() || terms.adds_to_machines, "the authority's certificate is not in PEM");
  for (const auto& authority : authorities) X509_STORE_add_cert(store, authority.get());
  // As for docker and kubectl, what the user names is trusted even if it is no root.
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
}

void identify(SSL_CTX* context, const TlsTerms& terms) {
  const auto chain = read_certificates(terms.certificate);
  require(!chain.empty(), "the client's certificate is not in PEM");
  require(SSL_CTX_use_certificate(context, chain.front().get()) == 1, "the client's certificate is too weak");
  for (std::size_t at = 1; at < chain.size(); ++at) SSL_CTX_add1_chain_cert(context, chain[at].get());
  const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key(
      PEM_read_bio_PrivateKey(reader_of(terms.key).get(), nullptr, no_passphrase, nullptr), EVP_PKEY_free);
  require(key != nullptr, "the client's key is missing, has a passphrase or is not in PEM");
  require(SSL_CTX_use_PrivateKey(context, key.get()) == 1 && SSL_CTX_check_private_key(context) == 1,
          "the client's key does not belong to its certificate");
}

void set_up(SSL_CTX* context) {
  require(context != nullptr, "OpenSSL could not be set up");
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                SSL_MODE_RELEASE_BUFFERS);
  // HTTP and the guest's frames both know where they end.
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
}

}  // namespace

TlsClient::TlsClient(const TlsTerms& terms)
    : context_(SSL_CTX_new(TLS_client_method()), SSL_CTX_free), server_name_(terms.server_name) {
  auto* context = context_.get();
  set_up(context);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  trust(context, terms);
  if (!terms.certificate.empty() || !terms.key.empty()) identify(context, terms);
}

TlsSession TlsClient::begin(int socket, const std::string& host) const {
  TlsSession session(SSL_new(context_.get()), SSL_free);
  require(session && SSL_set_fd(session.get(), socket) == 1, "OpenSSL could not be set up");
  const auto& name = server_name_.empty() ? host : server_name_;
  const bool is_address = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session.get()), name.c_str()) == 1;
  // An empty name would turn the check off.
  require(is_address || (!name.empty() && SSL_set1_host(session.get(), name.c_str()) == 1 &&
                         SSL_set_tlsext_host_name(session.get(), name.c_str()) == 1),
          "the server's name cannot be verified");
  SSL_set_connect_state(session.get());
  return session;
}

TlsServer::TlsServer(const TlsTerms& terms) : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  set_up(context_.get());
  // Resuming saves nothing on so short a way, and would take memory.
  SSL_CTX_set_session_cache_mode(context_.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context_.get(), 0);
  identify(context_.get(), terms);
}

TlsSession TlsServer::begin(int socket) const {
  TlsSession session(SSL_new(context_.get()), SSL_free);
  require(session && SSL_set_fd(session.get(), socket) == 1, "OpenSSL could not be set up");
  SSL_set_accept_state(session.get());
  return session;
}

std::string tls_failure(const ssl_st& session) {
  if (const auto verdict = SSL_get_verify_result(&session); verdict != X509_V_OK) {
    return std::string("TLS: its certificate is not trusted: ") + X509_verify_cert_error_string(verdict);
  }
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  return std::string("TLS: ") + (reason != nullptr ? reason : "the connection broke");
}

}  // namespace sandbox::net

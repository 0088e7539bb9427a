#include "net/egress/tls_hello.hpp"

#include <memory>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "core/base/text.hpp"

namespace sandbox::net {
namespace {

/// Notes the name, and stops the handshake.
int take_hello(SSL* connection, int* /*alert*/, void* /*unused*/) {
  auto& hello = *static_cast<TlsHello*>(SSL_get_app_data(connection));
  hello.state = TlsHello::State::whole;
  const unsigned char* bytes = nullptr;
  std::size_t size = 0;
  if (SSL_client_hello_get0_ext(connection, TLSEXT_TYPE_server_name, &bytes, &size) == 1) {
    // The list's length, a name's type and its length. With a second name, servers would differ on which
    // counts.
    const auto length_at = [bytes](std::size_t at) { return std::size_t{bytes[at]} << 8U | bytes[at + 1]; };
    if (size > 5 && length_at(0) == size - 2 && bytes[2] == 0 && length_at(3) == size - 5) {
      hello.server_name = to_lower({reinterpret_cast<const char*>(bytes) + 5, size - 5});
    } else {
      hello.state = TlsHello::State::malformed;
    }
  }
  return SSL_CLIENT_HELLO_RETRY;
}

SSL_CTX* make_context() {
  auto* context = SSL_CTX_new(TLS_server_method());
  if (context != nullptr) SSL_CTX_set_client_hello_cb(context, take_hello, nullptr);
  return context;
}

}  // namespace

TlsHello read_tls_hello(std::string_view bytes) {
  static SSL_CTX* const context = make_context();
  const std::unique_ptr<SSL, void (*)(SSL*)> connection(SSL_new(context), SSL_free);
  TlsHello hello{.state = TlsHello::State::malformed};
  if (!connection) return hello;
  auto* input = BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size()));
  BIO_set_mem_eof_return(input, -1);
  SSL_set_bio(connection.get(), input, BIO_new(BIO_s_null()));
  SSL_set_app_data(connection.get(), &hello);
  ERR_clear_error();
  if (SSL_get_error(connection.get(), SSL_accept(connection.get())) == SSL_ERROR_WANT_READ) {
    hello.state = TlsHello::State::incomplete;
  }
  ERR_clear_error();
  return hello;
}

}  // namespace sandbox::net

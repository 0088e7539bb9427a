#include "core/backend/authorities.hpp"

#include <memory>

#include <openssl/evp.h>
#include <openssl/pem.h>

#include "tests/support/helpers.hpp"

namespace sandbox {
namespace {

struct MadeAuthority {
  MadeAuthority() {
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> pair(
        EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
    const std::unique_ptr<X509, decltype(&X509_free)> made(X509_new(), X509_free);
    X509_gmtime_adj(X509_getm_notBefore(made.get()), 0);
    X509_gmtime_adj(X509_getm_notAfter(made.get()), 60);
    X509_set_pubkey(made.get(), pair.get());
    REQUIRE(X509_sign(made.get(), pair.get(), nullptr) > 0);
    pem = written([&](BIO* to) { PEM_write_bio_X509(to, made.get()); });
    der = written([&](BIO* to) { i2d_X509_bio(to, made.get()); });
    key = written(
        [&](BIO* to) { PEM_write_bio_PrivateKey(to, pair.get(), nullptr, nullptr, 0, nullptr, nullptr); });
  }

  static std::string written(const auto& write) {
    const std::unique_ptr<BIO, decltype(&BIO_free)> memory(BIO_new(BIO_s_mem()), BIO_free);
    write(memory.get());
    std::string bytes(BIO_ctrl_pending(memory.get()), 0);
    BIO_read(memory.get(), bytes.data(), static_cast<int>(bytes.size()));
    return bytes;
  }

  std::string pem;
  std::string der;
  std::string key;
};

TEST_CASE("authorities: what an administrator has added counts, by each distribution's rule") {
  const MadeAuthority own;
  const auto found_in = [](const std::string& path, const std::string& content) {
    const testing::TemporaryFolder root;
    root.write(path, content);
    return read_extra_authorities({}, root.path());
  };
  CHECK(found_in("usr/local/share/ca-certificates/corp/a.crt", own.pem) == own.pem);
  CHECK(found_in("usr/local/share/ca-certificates/a.crt.old", own.pem).empty());
  CHECK(found_in("etc/pki/ca-trust/source/anchors/a", own.der) == own.pem);
  CHECK(found_in("etc/ca-certificates/trust-source/anchors/a.pem", own.pem) == own.pem);
  CHECK(found_in("etc/ca-certificates/trust-source/blocklist/a.pem", own.pem).empty());
  CHECK(found_in("etc/ca-certificates/trust-source/a.p11-kit", "[x]\ntrusted: true\n" + own.pem) == own.pem);
  CHECK(
      found_in("etc/ca-certificates/trust-source/a.p11-kit", "[x]\nx-distrusted: true\n" + own.pem).empty());
}

TEST_CASE("authorities: a named file gives neither a key nor what the distribution ships") {
  const MadeAuthority own;
  const MadeAuthority stock;
  const testing::TemporaryFolder root;
  root.write("usr/share/ca-certificates/mozilla/stock.crt", stock.pem);
  std::string saved = "\xef\xbb\xbf";
  for (const char letter : own.pem + own.key + stock.pem)
    saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  root.write("bundle", saved + "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
  root.write("again", own.der + own.key);
  const Settings settings{.environment = {{"SSL_CERT_FILE", root / "bundle"},
                                          {"NODE_EXTRA_CA_CERTS", root / "again"},
                                          {"PIP_CERT", root / "missing"},
                                          {"CURL_CA_BUNDLE", root.path()}}};
  CHECK(read_extra_authorities(settings, root.path()) == own.pem);
}

}  // namespace
}  // namespace sandbox

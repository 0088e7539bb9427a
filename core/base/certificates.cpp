#include "core/base/certificates.hpp"

#include <memory>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "core/base/error.hpp"

namespace sandbox {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void require_of_openssl(bool holds) {
  ERR_clear_error();
  if (!holds) throw Error(ErrorCode::internal_error, "OpenSSL could not make a certificate.");
}

template <class Write>
std::string to_pem(Write write) {
  const Owned<BIO> memory(BIO_new(BIO_s_mem()), BIO_vfree);
  require_of_openssl(memory && write(memory.get()) == 1);
  char* bytes = nullptr;
  const auto size = BIO_get_mem_data(memory.get(), &bytes);
  return {bytes, static_cast<std::size_t>(size)};
}

Owned<BIO> pem_reader(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_vfree};
}

using Extensions = std::initializer_list<std::pair<int, std::string>>;

/// With no `issuer`, it is its own.
std::string issue(const std::string& name, EVP_PKEY* key, EVP_PKEY* signer, X509* issuer, int days,
                  Extensions extensions) {
  const Owned<X509> owner(X509_new(), X509_free);
  const Owned<BIGNUM> serial(BN_new(), BN_free);
  auto* made = owner.get();
  require_of_openssl(owner && serial && BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1);
  if (issuer == nullptr) issuer = made;
  // The engine's clock may be behind this machine's.
  constexpr int kDaysOfSlack = 7;
  require_of_openssl(
      X509_set_version(made, X509_VERSION_3) == 1 &&
      BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(made)) != nullptr &&
      X509_time_adj_ex(X509_getm_notBefore(made), -kDaysOfSlack, 0, nullptr) != nullptr &&
      X509_time_adj_ex(X509_getm_notAfter(made), days, 0, nullptr) != nullptr &&
      X509_NAME_add_entry_by_NID(X509_get_subject_name(made), NID_commonName, MBSTRING_UTF8,
                                 reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0) == 1 &&
      X509_set_issuer_name(made, X509_get_subject_name(issuer)) == 1 && X509_set_pubkey(made, key) == 1);
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, made, nullptr, nullptr, 0);
  for (const auto& [number, value] : extensions) {
    const Owned<X509_EXTENSION> extension(X509V3_EXT_nconf_nid(nullptr, &context, number, value.c_str()),
                                          X509_EXTENSION_free);
    require_of_openssl(extension && X509_add_ext(made, extension.get(), -1) == 1);
  }
  require_of_openssl(X509_sign(made, signer, EVP_sha256()) > 0);
  return to_pem([made](BIO* out) { return PEM_write_bio_X509(out, made); });
}

Owned<EVP_PKEY> make_key() {
  Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  require_of_openssl(key != nullptr);
  return key;
}

std::string key_text(EVP_PKEY* key) {
  return to_pem(
      [key](BIO* out) { return PEM_write_bio_PrivateKey(out, key, nullptr, nullptr, 0, nullptr, nullptr); });
}

}  // namespace

Certified make_authority(const std::string& owner) {
  const auto key = make_key();
  return {issue("sandbox-mcp " + owner, key.get(), key.get(), nullptr, 3650,
                {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                 {NID_key_usage, "critical,keyCertSign,cRLSign"},
                 {NID_subject_key_identifier, "hash"}}),
          key_text(key.get())};
}

Certified certify_host(const Certified& authority, const std::string& host) {
  const Owned<X509> issuer(
      PEM_read_bio_X509(pem_reader(authority.certificate).get(), nullptr, nullptr, nullptr), X509_free);
  const Owned<EVP_PKEY> signer(
      PEM_read_bio_PrivateKey(pem_reader(authority.key).get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
  const Owned<ASN1_OCTET_STRING> address(a2i_IPADDRESS(host.c_str()), ASN1_OCTET_STRING_free);
  // A comma would begin another name.
  require_of_openssl(issuer && signer && host.find(',') == std::string::npos);
  const auto key = make_key();
  return {issue(host.substr(0, ub_common_name), key.get(), signer.get(), issuer.get(), 365,
                {{NID_basic_constraints, "critical,CA:FALSE"},
                 {NID_key_usage, "critical,digitalSignature"},
                 {NID_ext_key_usage, "serverAuth"},
                 {NID_subject_key_identifier, "hash"},
                 {NID_authority_key_identifier, "keyid"},
                 {NID_subject_alt_name, (address ? "IP:" : "DNS:") + host}}),
          key_text(key.get())};
}

}  // namespace sandbox

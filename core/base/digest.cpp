#include "core/base/digest.hpp"

#include <array>
#include <stdexcept>

#include <openssl/evp.h>

#include "core/base/text.hpp"

namespace sandbox {

Digest::Digest(Algorithm algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (EVP_DigestInit_ex(context_.get(), algorithm == sha1 ? EVP_sha1() : EVP_sha256(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL lacks SHA-1 or SHA-256");
  }
}

void Digest::add(std::string_view bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }

std::string Digest::hex() && {
  std::array<char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(digest.data()), &size);
  return to_hex({digest.data(), size});
}

std::string sha256_of(std::string_view bytes) {
  Digest hash(Digest::sha256);
  hash.add(bytes);
  return std::move(hash).hex();
}

}  // namespace sandbox

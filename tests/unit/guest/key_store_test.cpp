#include "guest/key_store.hpp"

#include <openssl/sha.h>

#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::guest {
namespace {

using namespace std::string_literals;

/// Has a certificate's outline, and nothing else of one.
std::string outline_of_size(int size) {
  return to_base64("\x30\x81"s + static_cast<char>(size) + std::string(static_cast<std::size_t>(size), 'x'),
                   Base64::standard);
}

TEST_CASE("key store: only whole certificates are read, each once") {
  const Certificates both{outline_of_size(128), outline_of_size(130)};
  std::string with_crlf;
  for (const char letter : as_pem(both)) with_crlf += letter == '\n' ? "\r\n"s : std::string(1, letter);
  const auto key = "-----BEGIN PRIVATE KEY-----\n" + outline_of_size(140) + "\n-----END PRIVATE KEY-----\n";
  const auto cut = as_pem({outline_of_size(150)}).substr(0, 100);
  CHECK(read_pem("\xef\xbb\xbf" + with_crlf + key + cut + "\n" + as_pem(both) + cut) == both);
  CHECK(split(as_pem(both), '\n').at(1).size() == 64);
}

TEST_CASE("key store: Java's has each certificate as a trusted entry") {
  const auto store = as_java_key_store({outline_of_size(128)});
  const auto content = "\xfe\xed\xfe\xed\0\0\0\2\0\0\0\1"s + "\0\0\0\2\0\x0b"s + "authority-1" +
                       std::string(8, 0) + "\0\5X.509\0\0\0\x83\x30\x81\x80"s + std::string(128, 'x');
  CHECK(to_hex(store.substr(0, store.size() - SHA_DIGEST_LENGTH)) == to_hex(content));
}

TEST_CASE("key store: Java's ends with its checksum, at every length of the last block") {
  for (int size = 128; size < 192; ++size) {
    const auto store = as_java_key_store({outline_of_size(size)});
    const auto end = store.size() - SHA_DIGEST_LENGTH;
    const auto summed = "\0c\0h\0a\0n\0g\0e\0i\0tMighty Aphrodite"s + store.substr(0, end);
    std::string expected(SHA_DIGEST_LENGTH, 0);
    SHA1(reinterpret_cast<const unsigned char*>(summed.data()), summed.size(),
         reinterpret_cast<unsigned char*>(expected.data()));
    CHECK(to_hex(store.substr(end)) == to_hex(expected));
  }
}

}  // namespace
}  // namespace sandbox::guest

#include "core/base/base64.hpp"

#include <algorithm>

#include <openssl/evp.h>

namespace sandbox {

std::string to_base64(std::string_view bytes, Base64 alphabet) {
  // OpenSSL adds a NUL, which a string has room for.
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  ::EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                    reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  if (alphabet == Base64::url) {
    std::ranges::replace(text, '+', '-');
    std::ranges::replace(text, '/', '_');
  }
  return text;
}

// OpenSSL's decoder refuses text without its padding.
std::optional<std::string> from_base64(std::string_view text) {
  constexpr std::string_view kStandard = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  std::size_t bits = 0;
  unsigned count = 0;
  for (const char letter : text.substr(0, text.find_last_not_of("=\r\n") + 1)) {
    if (letter == '\r' || letter == '\n') continue;
    const auto digit = kStandard.find(letter);
    if (digit == std::string_view::npos) return std::nullopt;
    bits = bits << 6U | digit;
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

}  // namespace sandbox

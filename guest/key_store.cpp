#include "guest/key_store.hpp"

#include <array>
#include <bit>
#include <cstdint>

#include "guest/big_endian.hpp"

namespace sandbox::guest {
namespace {

constexpr std::string_view kPemBegin = "-----BEGIN CERTIFICATE-----";
constexpr std::string_view kPemEnd = "-----END CERTIFICATE-----";
constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

std::string decode_base64(std::string_view text) {
  std::string bytes;
  std::uint32_t bits = 0;
  int count = 0;
  for (const char digit : text.substr(0, text.find('='))) {
    bits = bits << 6 | static_cast<std::uint32_t>(kBase64Digits.find(digit));
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

/// One that was cut short would make Node and Java refuse the whole file.
bool is_whole_certificate(const std::string& base64) {
  if (base64.find_first_not_of(std::string(kBase64Digits) + "=") != std::string::npos) return false;
  const auto der = decode_base64(base64);
  // A sequence, with its length in the next one or two bytes.
  const std::size_t width = der.starts_with("\x30\x81") ? 1 : der.starts_with("\x30\x82") ? 2 : 0;
  return width > 0 && der.size() == 2 + width + from_big_endian(der.substr(2, width));
}

/// The format's checksum. The guest links no library that has it.
std::string sha1_of(std::string message) {
  const auto length = big_endian<8>(message.size() * 8);
  message += '\x80';
  while (message.size() % 64 != 56) message += '\0';
  message += length;
  std::array<std::uint32_t, 5> state{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  for (std::string_view rest = message; !rest.empty(); rest.remove_prefix(64)) {
    std::array<std::uint32_t, 80> words{};
    auto next = state;
    for (std::size_t step = 0; step < words.size(); ++step) {
      words[step] =
          step < 16 ? from_big_endian(rest.substr(4 * step, 4))
                    : std::rotl(words[step - 3] ^ words[step - 8] ^ words[step - 14] ^ words[step - 16], 1);
      const auto [a, b, c, d, e] = next;
      const std::array<std::uint32_t, 4> mixed{((b & c) | (~b & d)) + 0x5a827999, (b ^ c ^ d) + 0x6ed9eba1,
                                               ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc,
                                               (b ^ c ^ d) + 0xca62c1d6};
      next = {std::rotl(a, 5) + mixed[step / 20] + e + words[step], a, std::rotl(b, 30), c, d};
    }
    for (std::size_t index = 0; index < state.size(); ++index) state[index] += next[index];
  }
  std::string digest;
  for (const auto word : state) digest += big_endian<4>(word);
  return digest;
}

std::string java_text(const std::string& text) { return big_endian<2>(text.size()) + text; }

}  // namespace

Certificates read_pem(std::string_view text) {
  Certificates certificates;
  for (auto begin = text.find(kPemBegin); begin != std::string_view::npos; begin = text.find(kPemBegin)) {
    text.remove_prefix(begin + kPemBegin.size());
    std::string base64(text.substr(0, text.find('-')));
    std::erase_if(base64, [](char it) { return it == ' ' || it == '\t' || it == '\r' || it == '\n'; });
    if (is_whole_certificate(base64)) certificates.insert(std::move(base64));
  }
  return certificates;
}

std::string as_pem(const Certificates& certificates) {
  constexpr std::size_t kLineBytes = 64;
  std::string text;
  for (const auto& base64 : certificates) {
    text.append(kPemBegin) += '\n';
    for (std::size_t at = 0; at < base64.size(); at += kLineBytes)
      text.append(base64, at, kLineBytes) += '\n';
    text.append(kPemEnd) += '\n';
  }
  return text;
}

std::string as_java_key_store(const Certificates& certificates) {
  constexpr std::uint32_t kMagic = 0xfeedfeed;
  constexpr std::uint32_t kFormatVersion = 2;
  constexpr std::uint32_t kTrustedEntry = 2;
  auto store = big_endian<4>(kMagic) + big_endian<4>(kFormatVersion) + big_endian<4>(certificates.size());
  int number = 0;
  for (const auto& base64 : certificates) {
    const auto der = decode_base64(base64);
    const auto date = big_endian<8>(0);
    store += big_endian<4>(kTrustedEntry) + java_text("authority-" + std::to_string(++number)) + date;
    store += java_text("X.509") + big_endian<4>(der.size()) + der;
  }
  std::string password;
  for (const char letter : std::string_view("changeit")) password += {'\0', letter};
  // The format prescribes these words.
  return store + sha1_of(password + "Mighty Aphrodite" + store);
}

}  // namespace sandbox::guest

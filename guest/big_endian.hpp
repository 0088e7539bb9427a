#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sandbox::guest {

template <std::size_t Width>
std::string big_endian(std::uint64_t number) {
  std::string bytes;
  for (auto left = Width; left > 0; --left) bytes += static_cast<char>(number >> (8 * (left - 1)));
  return bytes;
}

/// Of up to four bytes.
inline std::uint32_t from_big_endian(std::string_view bytes) {
  std::uint32_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

}  // namespace sandbox::guest

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

inline constexpr std::int64_t kKiB = 1024;
inline constexpr std::int64_t kMiB = 1024 * kKiB;
inline constexpr std::int64_t kGiB = 1024 * kMiB;

/// Reads sizes such as `512m`, `2 GB` and `1.5GiB`. Every unit is a power of 1024.
std::optional<std::int64_t> parse_byte_size(std::string_view text);

/// Such as `2GB` or `1.5MB`, with up to two decimals.
std::string format_byte_size(std::int64_t bytes);

}  // namespace sandbox

#include "core/base/byte_size.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"

namespace sandbox {

std::optional<std::int64_t> parse_byte_size(std::string_view text) {
  static const RE2 size(R"((\d+(?:\.\d+)?|\.\d+)\s*(?:b|([kmgt])(?:i?b)?)?)");
  double amount = 0;
  std::string unit;
  if (!RE2::FullMatch(to_lower(trim(text)), size, &amount, &unit)) return std::nullopt;
  const auto power = unit.empty() ? 0 : std::string_view("kmgt").find(unit) + 1;
  constexpr double kLargest = 1e18;
  return static_cast<std::int64_t>(std::min(amount * std::pow(1024.0, power), kLargest));
}

std::string format_byte_size(std::int64_t bytes) {
  for (const auto& [size, unit] : {std::pair{kGiB, "GB"}, {kMiB, "MB"}, {kKiB, "KB"}}) {
    if (bytes < size) continue;
    return fmt::format("{}{}", std::round(100 * static_cast<double>(bytes) / static_cast<double>(size)) / 100,
                       unit);
  }
  return fmt::format("{}B", bytes);
}

}  // namespace sandbox

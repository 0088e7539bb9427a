#include "core/base/time.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include <fmt/chrono.h>

namespace sandbox {

Timestamp current_time() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

std::string format_time(Timestamp time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(seconds.time_since_epoch().count()),
                     (time - seconds).count());
}

/// The year 2200, which any clock's count can hold.
constexpr std::int64_t kLatestMs = 7'258'118'400'000;

std::optional<Timestamp> parse_time(const std::string& text) {
  std::tm parts{};
  const char* rest = ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr) return std::nullopt;
  std::tm zone{};
  if (::strptime(rest + std::strspn(rest, ".0123456789"), "%z", &zone) == nullptr) return std::nullopt;
  const std::int64_t seconds = ::timegm(&parts) - zone.tm_gmtoff;
  std::int64_t ms = seconds * 1000;
  for (int weight = *rest == '.' ? 100 : 0; weight > 0 && std::isdigit(*++rest) != 0; weight /= 10)
    ms += std::int64_t{*rest - '0'} * weight;
  return Timestamp(std::chrono::milliseconds(std::clamp<std::int64_t>(ms, 0, kLatestMs)));
}

std::optional<Timestamp> parse_unix_ms(const std::string& text) {
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count < 0) return std::nullopt;
  return Timestamp(std::chrono::milliseconds(std::min(count, kLatestMs)));
}

}  // namespace sandbox

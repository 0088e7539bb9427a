#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace sandbox {

using Timestamp = std::chrono::sys_time<std::chrono::milliseconds>;

Timestamp current_time();

/// ISO 8601 in UTC, such as `2030-01-02T03:04:05.678Z`.
std::string format_time(Timestamp time);

/// Reads RFC 3339, to the second.
std::optional<Timestamp> parse_time(const std::string& text);

/// As labels have it: milliseconds since 1970.
inline std::string format_unix_ms(Timestamp time) { return std::to_string(time.time_since_epoch().count()); }
std::optional<Timestamp> parse_unix_ms(const std::string& text);

}  // namespace sandbox

#pragma once

#include <chrono>
#include <string>

namespace sandbox {

using Timestamp = std::chrono::sys_time<std::chrono::milliseconds>;

Timestamp current_time();

/// ISO 8601 in UTC, such as `2030-01-02T03:04:05.678Z`.
std::string format_time(Timestamp time);

}  // namespace sandbox

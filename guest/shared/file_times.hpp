#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <ctime>

namespace sandbox {

/// As `futimens` takes them, for a file that was last read when it was written.
inline std::array<timespec, 2> file_times_at(std::int64_t modified_ns) {
  const auto since_epoch = std::max<std::int64_t>(modified_ns, 0);
  const timespec time{.tv_sec = since_epoch / 1'000'000'000, .tv_nsec = since_epoch % 1'000'000'000};
  return {time, time};
}

}  // namespace sandbox

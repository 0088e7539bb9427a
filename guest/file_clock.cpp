#include "guest/file_clock.hpp"

#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

std::int64_t& promised_after_ns() {
  static std::int64_t time = 0;
  return time;
}

std::int64_t read_clock(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return nanoseconds(now);
}

void await_tick_after(std::int64_t time_ns) {
  // Bounded, in case the clock is set back meanwhile.
  for (int attempt = 0; attempt < 200 && file_clock_ns() <= time_ns; ++attempt) ::usleep(250);
}

}  // namespace

std::int64_t file_clock_ns() { return read_clock(CLOCK_REALTIME_COARSE); }

std::int64_t await_file_clock() {
  const auto now_ns = read_clock(CLOCK_REALTIME);
  await_tick_after(now_ns);
  return now_ns;
}

std::int64_t promise_later_dates() { return promised_after_ns() = read_clock(CLOCK_REALTIME); }

void await_promised_tick() { await_tick_after(std::exchange(promised_after_ns(), 0)); }

std::int64_t earliest_new_date_ns() { return std::max(file_clock_ns(), promised_after_ns() + 1); }

}  // namespace sandbox::guest

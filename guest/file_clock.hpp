#pragma once

#include <cstdint>

// The clock that dates files. It moves in ticks of some milliseconds, so two changes can get the same date.
namespace sandbox::guest {

std::int64_t file_clock_ns();

/// Returns the time at the call, once any new change to a file is sure to be dated later.
std::int64_t await_file_clock();

/// The same promise without the wait, for when nothing but the guest can change a file. The guest must call
/// `await_promised_tick` before it next changes one or starts a process.
std::int64_t promise_later_dates();
void await_promised_tick();

/// No change from now on is dated before this.
std::int64_t earliest_new_date_ns();

}  // namespace sandbox::guest

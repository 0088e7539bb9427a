#pragma once

#include <chrono>

namespace sandbox::guest {

enum class Ending { idle, asked_to_stop };

/// Serves as process 1: accepts relays, runs commands and reaps orphans. Until a server says how long it may
/// be idle, that is `patience`, or for ever if that is zero.
Ending run_init(std::chrono::milliseconds patience);

}  // namespace sandbox::guest

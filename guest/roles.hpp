#pragma once

#include <chrono>
#include <string_view>

// What the guest's program can be started as.
namespace sandbox::guest {

enum class Ending { idle, asked_to_stop };

/// Serves as process 1: accepts relays, runs commands and reaps orphans. Until a server says how long it may
/// be idle, that is `patience`, or for ever if that is zero.
Ending run_init(std::chrono::milliseconds patience);

/// Joins the standard streams, which the engine connects to the server, to process 1, until either closes.
void run_relay();

/// Tries one limit of the sandbox, going no further than `extent`, and prints what it saw as lines of
/// `name value`. It runs as any job does, so `doctor` needs nothing from the image.
void run_probe(std::string_view name, long extent);

}  // namespace sandbox::guest

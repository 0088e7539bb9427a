#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>

// What this process has counted since it started. Safe from any thread. Each measure has at most one label,
// whose values must come from a short list, and never from a request.
namespace sandbox::metrics {

enum class Counter {
  /// By state.
  runs,
  /// By status.
  commands,
  reaper_deletes,
  /// By error code.
  policy_refusals,
  /// By kind.
  actor_restarts,
};

enum class Timing {
  command,
  /// By tool.
  tool_call,
};

/// Upper bounds in seconds.
inline constexpr std::array kBuckets{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0};

struct Histogram {
  /// How many were no longer than each bound.
  std::array<std::int64_t, kBuckets.size()> within{};
  std::int64_t count = 0;
  double sum_seconds = 0;
};

struct Readings {
  std::map<Counter, std::map<std::string, std::int64_t>> counters;
  std::map<Timing, std::map<std::string, Histogram>> timings;
};

void count(Counter counter, const std::string& label = "");
void observe(Timing timing, std::chrono::duration<double> duration, const std::string& label = "");

Readings read();

}  // namespace sandbox::metrics

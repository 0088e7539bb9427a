#include "core/base/metrics.hpp"

#include <mutex>

namespace sandbox::metrics {
namespace {

struct Tally {
  std::mutex mutex;
  Readings readings;
};

Tally& tally() {
  static Tally instance;
  return instance;
}

}  // namespace

void count(Counter counter, const std::string& label) {
  const std::scoped_lock lock(tally().mutex);
  ++tally().readings.counters[counter][label];
}

void observe(Timing timing, std::chrono::duration<double> duration, const std::string& label) {
  const std::scoped_lock lock(tally().mutex);
  auto& histogram = tally().readings.timings[timing][label];
  ++histogram.count;
  histogram.sum_seconds += duration.count();
  for (std::size_t index = 0; index < kBuckets.size(); ++index) {
    if (duration.count() <= kBuckets.at(index)) ++histogram.within.at(index);
  }
}

Readings read() {
  const std::scoped_lock lock(tally().mutex);
  return tally().readings;
}

}  // namespace sandbox::metrics

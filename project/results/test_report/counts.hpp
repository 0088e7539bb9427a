#pragma once

#include <cstdint>
#include <string_view>

namespace sandbox::test_report {

/// Numbers stop here: sums of a few cannot overflow, and stay exact in a JSON client's doubles.
constexpr std::int64_t kMaxCount = 1'000'000'000'000'000;

struct Counts {
  std::int64_t passed = 0;
  std::int64_t failed = 0;
  std::int64_t skipped = 0;

  std::int64_t total() const { return passed + failed + skipped; }
  Counts& operator+=(const Counts& more);
};

/// `digits` holds nothing but digits.
std::int64_t parse_count(std::string_view digits);

/// The number before `word` in a text such as "2 failed, 1 passed", or 0.
std::int64_t count_before(std::string_view word, std::string_view text);

}  // namespace sandbox::test_report

#include "project/results/test_report/counts.hpp"

#include <algorithm>

namespace sandbox::test_report {

Counts& Counts::operator+=(const Counts& more) {
  passed = std::min(passed + more.passed, kMaxCount);
  failed = std::min(failed + more.failed, kMaxCount);
  skipped = std::min(skipped + more.skipped, kMaxCount);
  return *this;
}

std::int64_t parse_count(std::string_view digits) {
  std::int64_t count = 0;
  for (const char digit : digits) count = std::min((count * 10) + (digit - '0'), kMaxCount);
  return count;
}

std::int64_t count_before(std::string_view word, std::string_view text) {
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (at == 0 || text[at - 1] != ' ') continue;
    const auto before = text.substr(0, at - 1);
    const auto digits = before.substr(before.find_last_not_of("0123456789") + 1);
    if (!digits.empty()) return parse_count(digits);
  }
  return 0;
}

}  // namespace sandbox::test_report

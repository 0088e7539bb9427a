#pragma once

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

namespace sandbox {

/// How many letters must be added, dropped or replaced.
inline std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    auto diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const auto cost = std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter == to[at - 1] ? 0 : 1)});
      diagonal = std::exchange(row[at], cost);
    }
  }
  return row.back();
}

}  // namespace sandbox

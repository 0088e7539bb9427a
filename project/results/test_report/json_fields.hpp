#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <nlohmann/json.hpp>

#include "project/results/test_report/counts.hpp"

// A sandbox wrote these events, so a field may be missing or of any type. It is then empty, 0 or false.
namespace sandbox::test_report {

/// Drops what is nested deeper.
inline nlohmann::json parse_to_depth(int limit, std::string_view text) {
  return nlohmann::json::parse(
      text, [limit](int depth, auto /*event*/, auto& /*value*/) { return depth <= limit; }, false);
}

inline std::string_view text_field(const nlohmann::json& event, const char* key) {
  const auto found = event.find(key);
  if (found == event.end() || !found->is_string()) return {};
  return found->get_ref<const std::string&>();
}

inline std::int64_t count_field(const nlohmann::json& event, const char* key) {
  const auto found = event.find(key);
  if (found == event.end() || !found->is_number_integer()) return 0;
  return std::clamp<std::int64_t>(found->get<std::int64_t>(), 0, kMaxCount);
}

inline bool flag_field(const nlohmann::json& event, const char* key) {
  const auto found = event.find(key);
  return found != event.end() && found->is_boolean() && found->get<bool>();
}

}  // namespace sandbox::test_report

// Finding one's way in a text by offsets. Each takes linear time, whatever the text holds.
#pragma once

#include <algorithm>
#include <cstring>
#include <ranges>

#include "core/base/text.hpp"

namespace sandbox::project {

inline constexpr auto kNowhere = std::string_view::npos;

/// As `text.find`, which takes quadratic time on a text that repeats itself.
inline std::size_t find_text(std::string_view text, std::string_view wanted, std::size_t from = 0) {
  const auto rest = text.substr(from);
  const auto* found = ::memmem(rest.data(), rest.size(), wanted.data(), wanted.size());
  return found == nullptr ? kNowhere
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

inline std::size_t common_prefix(std::string_view one, std::string_view other) {
  return static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
}

inline std::size_t common_suffix(std::string_view one, std::string_view other) {
  const auto end = std::ranges::mismatch(one | std::views::reverse, other | std::views::reverse).in1;
  return static_cast<std::size_t>(end - one.rbegin());
}

/// The first line is 1.
inline std::int64_t line_number(std::string_view text, std::size_t at) {
  return std::ranges::count(text.substr(0, at), '\n') + 1;
}

/// Where the line that holds `at` starts, or the one so many `earlier`.
inline std::size_t line_start(std::string_view text, std::size_t at, int earlier = 0) {
  at = text.substr(0, at).rfind('\n') + 1;
  for (; earlier > 0 && at > 0; --earlier) at = text.substr(0, at - 1).rfind('\n') + 1;
  return at;
}

/// Just past the line that holds `at`, or the one so many `later`.
inline std::size_t line_end(std::string_view text, std::size_t at, int later = 0) {
  for (; later >= 0 && at < text.size(); --later) at = std::min(text.find('\n', at), text.size() - 1) + 1;
  return at;
}

/// A longer line, such as minified code has, is shown in part.
inline constexpr std::size_t kShownLineBytes = 400;

/// The part of a line around `column`, with an ellipsis for each end that is left out.
inline std::string clip_line(std::string_view line, std::size_t column) {
  if (line.size() <= kShownLineBytes) return std::string(line);
  const auto lead = std::min(column, kShownLineBytes / 4);
  const auto rest =
      utf8_tail(line, std::max(line.size() - std::min(column - lead, line.size()), kShownLineBytes));
  const auto shown = utf8_head(rest, kShownLineBytes);
  return (rest.size() < line.size() ? "…" : "") + std::string(shown) +
         (shown.size() < rest.size() ? "…" : "");
}

}  // namespace sandbox::project

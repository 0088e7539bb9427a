#include "core/model/output.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace sandbox {
namespace {

constexpr std::size_t kRoomForMarker = 64;
/// How much a cut gives up to fall between lines.
constexpr std::size_t kLineSlack = 160;

/// Drops the pieces of a character that the capture's gap split.
std::string_view before_gap(std::string_view head) {
  return head.empty() || static_cast<unsigned char>(head.back()) < 0x80 ? head
                                                                        : utf8_head(head, head.size() - 1);
}
std::string_view after_gap(std::string_view tail) {
  return tail.empty() || static_cast<unsigned char>(tail.front()) < 0x80 ? tail
                                                                         : utf8_tail(tail, tail.size() - 1);
}

std::string_view leading_lines(std::string_view text, std::size_t limit) {
  text = utf8_head(text, limit);
  const auto end = text.rfind('\n');
  return end != std::string_view::npos && text.size() - end <= kLineSlack ? text.substr(0, end) : text;
}

std::string_view trailing_lines(std::string_view text, std::size_t limit) {
  text = utf8_tail(text, limit);
  const auto start = text.find('\n');
  return start < std::min(kLineSlack, text.size() / 2) ? text.substr(start + 1) : text;
}

}  // namespace

std::string readable_output(std::string_view bytes) { return to_utf8(strip_terminal_codes(bytes)); }

void CapturedOutput::append(std::string_view bytes, std::size_t limit) {
  const auto for_head = has_gap() ? 0 : std::min(bytes.size(), limit / 2 - std::min(head.size(), limit / 2));
  total_bytes += std::ssize(bytes);
  head.append(bytes.substr(0, for_head));
  tail.append(bytes.substr(for_head));
  if (tail.size() > limit) shrink_to(limit);
}

void CapturedOutput::skip(std::int64_t bytes) {
  // Far from overflowing, however many gaps a sandbox claims.
  constexpr std::int64_t kMostBytes = std::int64_t{1} << 52U;
  if (total_bytes < kMostBytes) total_bytes += bytes;
  tail.clear();
}

void CapturedOutput::shrink_to(std::size_t limit) {
  if (head.size() + tail.size() <= limit) return;
  if (head.size() > limit / 2) {
    if (!has_gap()) tail.insert(0, head, limit / 2);
    head.resize(limit / 2);
  }
  tail.erase(0, tail.size() - std::min(tail.size(), limit - head.size()));
}

CapturedOutput CapturedOutput::since(std::int64_t offset) const {
  const auto left = static_cast<std::size_t>(std::max<std::int64_t>(total_bytes - offset, 0));
  return {head.substr(std::min(head.size(), static_cast<std::size_t>(offset))),
          tail.substr(tail.size() - std::min(tail.size(), left)), static_cast<std::int64_t>(left)};
}

Excerpt CapturedOutput::excerpt(std::size_t limit) const {
  const auto start = readable_output(has_gap() ? std::string(before_gap(head)) : head + tail);
  if (!has_gap() && start.size() <= limit) return {start, false};

  const auto end = has_gap() ? readable_output(after_gap(tail)) : std::string();
  const auto lost = has_gap() ? total_bytes - std::ssize(before_gap(head)) - std::ssize(after_gap(tail)) : 0;
  const auto room = limit - std::min(limit, kRoomForMarker);
  const auto first = leading_lines(start, room / 4);
  const auto last = trailing_lines(has_gap() ? end : start, room - first.size());
  const auto omitted = lost + std::ssize(start) + std::ssize(end) - std::ssize(first) - std::ssize(last);
  return {fmt::format("{}\n[... {} bytes omitted ...]\n{}", first, omitted, last), true};
}

std::string CapturedOutput::last_line() const {
  const auto recent = strip_terminal_codes(utf8_tail(tail.empty() ? head : tail, 1024));
  const auto text = trim(recent);
  return abbreviate(text.substr(text.rfind('\n') + 1), kLineSlack);
}

}  // namespace sandbox

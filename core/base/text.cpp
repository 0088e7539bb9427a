#include "core/base/text.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

namespace sandbox {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

/// The length of the well-formed character that `bytes` starts with, or 0.
std::size_t character_length(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (bytes.size() < length || !std::ranges::all_of(bytes.substr(1, length - 1), is_continuation)) return 0;
  const auto second = static_cast<unsigned char>(bytes[1]);
  const bool overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool not_a_scalar = (lead == 0xED && second > 0x9F) || (lead == 0xF4 && second > 0x8F);
  return overlong || not_a_scalar ? 0 : length;
}

std::uint32_t code_point(std::string_view character) {
  std::uint32_t point = static_cast<unsigned char>(character[0]);
  if (character.size() > 1) point &= 0x7FU >> character.size();
  for (const char byte : character.substr(1))
    point = (point << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  return point;
}

/// Controls, marks of direction and of zero width, line separators, and tags. Joiners stay, as scripts need
/// them.
bool is_invisible(std::uint32_t point) {
  const auto in = [point](std::uint32_t first, std::uint32_t last) {
    return first <= point && point <= last;
  };
  return point < 0x20 || in(0x7F, 0x9F) || point == 0x61C || point == 0x200B || in(0x200E, 0x200F) ||
         in(0x2028, 0x202E) || in(0x2060, 0x206F) || point == 0xFEFF || in(0xE0000, 0xE007F);
}

/// The length of the escape sequence that `text` starts with. One that is cut short ends with its line.
std::size_t escape_length(std::string_view text) {
  const auto skip = [&](std::size_t at, char low, char high) {
    while (at < text.size() && text[at] >= low && text[at] <= high) ++at;
    return at;
  };
  if (text.starts_with("\x1b]")) {
    const auto end = text.find_first_of("\a\x1b\n", 2);
    if (end == std::string_view::npos) return text.size();
    return text[end] == '\a' ? end + 1 : end;
  }
  const auto last = text.starts_with("\x1b[") ? skip(2, ' ', '?') : skip(1, ' ', '/');
  return last < text.size() && text[last] >= '0' && text[last] <= '~' ? last + 1 : last;
}

std::string shift_letters(std::string_view text, char from, char to) {
  std::string shifted(text);
  for (auto& letter : shifted) {
    if (letter >= from && letter < from + 26) letter = static_cast<char>(letter - from + to);
  }
  return shifted;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const auto first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string to_lower(std::string_view text) { return shift_letters(text, 'A', 'a'); }
std::string fold_case(std::string_view text) {
  auto folded = to_lower(text);
  using Alike = std::pair<std::string_view, std::string_view>;
  for (const auto& [letter, ascii] : {Alike{"\u017F", "s"}, Alike{"\u212A", "k"}}) {
    for (auto at = folded.find(letter); at != std::string::npos; at = folded.find(letter, at))
      folded.replace(at, letter.size(), ascii);
  }
  return folded;
}

std::string to_upper(std::string_view text) { return shift_letters(text, 'a', 'A'); }

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  hex.reserve(bytes.size() * 2);
  for (const char byte : bytes) {
    hex += kDigits[static_cast<unsigned char>(byte) / 16];
    hex += kDigits[static_cast<unsigned char>(byte) % 16];
  }
  return hex;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string> pieces_of(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (const auto piece : split(text, separator)) {
    if (!piece.empty()) pieces.emplace_back(piece);
  }
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

void append(std::vector<std::string>& texts, const std::vector<std::string>& more) {
  texts.insert(texts.end(), more.begin(), more.end());
}

std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t kMostNamed = 5;
  const auto count = names.size();
  names.resize(std::min(count, kMostNamed));
  return abbreviate(join(names, ", "), 500) +
         (count > names.size() ? " and " + std::to_string(count - names.size()) + " more" : "");
}

std::string counted(std::int64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

bool is_ascii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; });
}

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto length = character_length(bytes);
    if (length == 0) return false;
    bytes.remove_prefix(length);
  }
  return true;
}

std::string to_utf8(std::string_view bytes) {
  if (is_ascii(bytes)) return std::string(bytes);
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const auto length = character_length(bytes);
    text += length == 0 ? "\uFFFD" : bytes.substr(0, length);
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::string_view utf8_head(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return text;
  for (int step = 0; step < 3 && limit > 0 && is_continuation(text[limit]); ++step) --limit;
  return text.substr(0, limit);
}

std::string_view utf8_tail(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return text;
  text.remove_prefix(text.size() - limit);
  for (int step = 0; step < 3 && !text.empty() && is_continuation(text[0]); ++step) text.remove_prefix(1);
  return text;
}

std::string_view whole_characters(std::string_view bytes) {
  for (std::size_t held = 1; held <= std::min<std::size_t>(3, bytes.size()); ++held) {
    const auto needed = std::countl_one(static_cast<unsigned char>(bytes[bytes.size() - held]));
    if (needed == 1) continue;
    return std::cmp_greater(needed, held) && needed <= 4 ? bytes.substr(0, bytes.size() - held) : bytes;
  }
  return bytes;
}

std::string abbreviate(std::string_view text, std::size_t limit) {
  return to_utf8(utf8_head(text, limit)) + (text.size() > limit ? "…" : "");
}

std::string strip_terminal_codes(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  std::size_t line_start = 0;
  bool returned = false;
  while (!text.empty()) {
    const char next = text[0];
    text.remove_prefix(next == '\x1b' ? escape_length(text) : 1);
    if (next == '\x1b') continue;
    if (next == '\r') {
      returned = true;
      continue;
    }
    if (returned && next != '\n') shown.resize(line_start);
    returned = false;
    shown += next;
    if (next == '\n') line_start = shown.size();
  }
  return shown;
}

std::string printable(std::string_view text, std::string_view kept) {
  std::string shown;
  while (!text.empty()) {
    const auto length = character_length(text);
    const auto character = text.substr(0, std::max<std::size_t>(length, 1));
    text.remove_prefix(character.size());
    const auto point = code_point(character);
    if (length != 0 && (!is_invisible(point) || (length == 1 && kept.find(character) != std::string::npos))) {
      shown += character;
    } else if (character == "\n" || character == "\t" || character == "\r") {
      shown += character == "\n" ? "\\n" : character == "\t" ? "\\t" : "\\r";
    } else {
      shown += length < 2 ? fmt::format("\\x{:02x}", point) : fmt::format("\\u{:04x}", point);
    }
  }
  return shown;
}

bool glob_matches(const std::string& pattern, const std::string& text) {
  return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace sandbox

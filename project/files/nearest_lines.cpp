#include "project/files/nearest_lines.hpp"

#include <optional>

#include <fmt/format.h>

#include "project/files/lines.hpp"

namespace sandbox::project {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

bool is_space(char byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; }

std::string without_space(std::string_view text) {
  std::string squeezed(text);
  std::erase_if(squeezed, is_space);
  return squeezed;
}

/// Turns an offset in `without_space(text)` into one in `text`.
std::size_t offset_with_space(std::string_view text, std::size_t squeezed_at) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_space(text[at]) && squeezed_at-- == 0) return at;
  }
  return text.size();
}

/// `start` and `end` are where lines start. A long line is shown around `focus` if it holds that.
std::string numbered_lines(std::string_view text, std::size_t start, std::size_t end, std::size_t focus) {
  std::string shown;
  for (auto number = line_number(text, start); start < end; ++number) {
    const auto next = line_end(text, start);
    auto line = text.substr(start, next - start);
    if (line.ends_with('\n')) line.remove_suffix(1);
    const auto column = start <= focus && focus < next ? focus - start : 0;
    shown += fmt::format("{}|{}\n", number, printable(clip_line(line, column), "\t"));
    start = next;
  }
  return shown;
}

/// Where the stretch of `text` starts that shares the most runs of three bytes with `wanted`, if enough do.
std::optional<std::size_t> most_similar(std::string_view text, std::string_view wanted) {
  constexpr std::size_t kRun = 3;
  constexpr unsigned kTableBits = 18;
  if (wanted.size() < kRun) return std::nullopt;
  std::vector<std::int32_t> lacking(1U << kTableBits);
  const auto count_of = [&](std::string_view in, std::size_t at) -> std::int32_t& {
    std::uint32_t run = 0;
    for (const char byte : in.substr(at, kRun)) run = (run << 8U) | static_cast<unsigned char>(byte);
    return lacking[(run * 0x9E37'79B1U) >> (32U - kTableBits)];
  };
  const auto runs = wanted.size() - kRun + 1;
  for (std::size_t at = 0; at < runs; ++at) ++count_of(wanted, at);

  std::optional<std::size_t> best;
  std::size_t most_shared = runs / 3;
  std::size_t shared = 0;
  for (std::size_t at = 0; at + kRun <= text.size(); ++at) {
    if (at >= runs && ++count_of(text, at - runs) > 0) --shared;
    if (count_of(text, at)-- > 0) ++shared;
    if (shared <= most_shared) continue;
    most_shared = shared;
    best = at + 1 - std::min(runs, at + 1);
  }
  return best;
}

/// Where a stretch that is like `old_text` stops being the same. Its own start, if it hardly begins so.
std::size_t first_difference(std::string_view text, std::size_t start, std::string_view old_text) {
  constexpr std::size_t kOpeningBytes = 12;
  old_text = trim(old_text);
  // Text that was added or left out shifts the stretch.
  const auto from = start - std::min(start, old_text.size() / 4);
  const auto near = text.substr(0, start + (old_text.size() / 2) + kOpeningBytes);
  const auto opening = old_text.substr(0, kOpeningBytes);
  constexpr int kMaxTries = 64;
  std::size_t longest = 0;
  auto at = find_text(near, opening, from);
  for (int tries = 0; at != kNowhere && tries < kMaxTries; ++tries, at = find_text(near, opening, at + 1)) {
    const auto length = common_prefix(text.substr(at), old_text);
    if (length <= longest) continue;
    longest = length;
    start = at + length;
  }
  return start;
}

/// Such as `1 tab and 2 spaces`. Nothing if `at` is past the indentation, or the line is blank.
std::optional<std::string> indentation_at(std::string_view text, std::size_t at) {
  const auto start = line_start(text, at);
  const auto end = text.find_first_not_of(" \t", start);
  if (end == kNowhere || end < at || is_space(text[end])) return std::nullopt;
  const auto indentation = text.substr(start, end - start);
  const auto tabs = std::ranges::count(indentation, '\t');
  const auto spaces = std::ssize(indentation) - tabs;
  if (tabs == 0) return counted(spaces, "space");
  return counted(tabs, "tab") + (spaces == 0 ? "" : " and " + counted(spaces, "space"));
}

struct Difference {
  std::size_t at = 0;
  std::string sentence;
};

/// `start` is where the text has the first byte of `old_text` that is not whitespace.
Difference whitespace_difference(std::string_view text, std::size_t start, std::string_view old_text) {
  auto old_at = old_text.find_first_not_of(kSpace);
  if (text.substr(0, start).ends_with(old_text.substr(0, old_at))) {
    const auto same = common_prefix(text.substr(start), old_text.substr(old_at));
    start += same;
    old_at += same;
  }
  const auto line = line_number(text, start);
  const auto has = indentation_at(text, start);
  const auto given = indentation_at(old_text, old_at);
  if (has && given && has != given) {
    return {start, fmt::format("Only whitespace differs: the indentation of line {} is {}, not {}", line,
                               *has, *given)};
  }
  if (start < text.size()) return {start, fmt::format("Only whitespace differs, first at line {}", line)};
  return {start, text.ends_with('\n') ? "Only whitespace differs: the file ends sooner"
                                      : "Only whitespace differs: the file has no final newline"};
}

std::optional<Difference> nearest_difference(std::string_view text, std::string_view old_text) {
  const auto squeezed = without_space(text);
  const auto wanted = without_space(old_text);
  if (wanted.empty()) return std::nullopt;
  if (const auto at = find_text(squeezed, wanted); at != kNowhere) {
    return whitespace_difference(text, offset_with_space(text, at), old_text);
  }
  const auto similar = most_similar(to_lower(squeezed), to_lower(wanted));
  if (!similar) return std::nullopt;
  const auto at = first_difference(text, offset_with_space(text, *similar), old_text);
  return Difference{at, "The most similar place is"};
}

}  // namespace

std::string show_places(std::string_view text, const std::vector<std::size_t>& places) {
  std::string shown;
  std::size_t shown_until = 0;
  for (auto place = places.begin(); place != places.end(); ++place) {
    const auto start = std::max(line_start(text, *place, 1), shown_until);
    auto end = line_end(text, *place, 1);
    // The next place's line is shown in its own turn, around its own column.
    if (place + 1 != places.end()) end = std::clamp(line_start(text, place[1]), line_end(text, *place), end);
    if (start > shown_until && !shown.empty()) shown += "...\n";
    shown += numbered_lines(text, start, end, *place);
    shown_until = end;
  }
  return shown;
}

std::string explain_no_match(std::string_view text, std::string_view old_text, std::string_view new_text) {
  constexpr int kMaxLinesAround = 8;
  // A shorter text could be there by chance.
  constexpr std::size_t kTellingBytes = 12;
  if (text.empty()) return "The file is empty: fill it with write_sandbox_file.";

  std::string advice;
  if (old_text.find("\uFFFD") != kNowhere && !is_utf8(text)) {
    advice += "U+FFFD stands for bytes that are not UTF-8, and cannot match them: edit around those. ";
  }
  if (const auto at = find_text(text, new_text); trim(new_text).size() >= kTellingBytes && at != kNowhere) {
    advice += fmt::format("Line {} has 'new_text' already, so the edit may have been made. ",
                          line_number(text, at));
  }
  const auto nearest = nearest_difference(text, old_text);
  if (!nearest) return advice + "Nothing there is like it: check the path, and read the file again.";

  const auto around =
      static_cast<int>(std::min<std::int64_t>(line_number(old_text, kNowhere) + 1, kMaxLinesAround));
  const auto at = std::min(nearest->at, text.size() - 1);
  return fmt::format("{}:\n{}{}Copy the text exactly, without the line numbers.", nearest->sentence,
                     numbered_lines(text, line_start(text, at, around), line_end(text, at, around), at),
                     advice);
}

}  // namespace sandbox::project

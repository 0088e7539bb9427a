#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sandbox {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
/// In lower case, and with the two other letters that macOS takes for ASCII ones as those.
std::string fold_case(std::string_view text);
std::string to_upper(std::string_view text);
std::string to_hex(std::string_view bytes);

/// Empty pieces are kept.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Without the empty ones.
std::vector<std::string> pieces_of(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

void append(std::vector<std::string>& texts, const std::vector<std::string>& more);

/// Such as `a, b, c, d, e and 2 more`.
std::string some_of(std::vector<std::string> names);

/// Such as `1 file` or `2 files`.
std::string counted(std::int64_t count, std::string_view noun);

bool is_utf8(std::string_view bytes);
bool is_ascii(std::string_view bytes);

/// Each byte that belongs to no character becomes U+FFFD.
std::string to_utf8(std::string_view bytes);

/// At most `limit` bytes from the start or the end, cut between characters.
std::string_view utf8_head(std::string_view text, std::size_t limit);
std::string_view utf8_tail(std::string_view text, std::size_t limit);

/// Without a last character that is still missing some of its bytes.
std::string_view whole_characters(std::string_view bytes);

/// `text` as valid UTF-8, ending in an ellipsis if it was longer than `limit` bytes.
std::string abbreviate(std::string_view text, std::size_t limit);

/// What a terminal would leave on screen: no escape sequences, and no text that a carriage return overwrote.
std::string strip_terminal_codes(std::string_view text);

/// Safe to show a person: controls, line breaks, characters that reorder or hide text, and bytes that are not
/// UTF-8 become escapes such as `\x1b` and `\u202e`. The ASCII controls in `kept` stay.
std::string printable(std::string_view text, std::string_view kept = "");

/// Shell-style matching in which `*` also crosses `/`.
bool glob_matches(const std::string& pattern, const std::string& text);

}  // namespace sandbox

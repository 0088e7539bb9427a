#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace sandbox {

enum class OutputStream { out, err };
constexpr auto names_of(OutputStream /*tag*/) { return std::array{"stdout", "stderr"}; }

/// Valid UTF-8 without terminal codes.
std::string readable_output(std::string_view bytes);

struct Excerpt {
  std::string text;
  bool truncated = false;
};

/// The first and last bytes of a stream, however long it is.
struct CapturedOutput {
  std::string head;
  std::string tail;
  std::int64_t total_bytes = 0;

  bool has_gap() const { return total_bytes > std::ssize(head) + std::ssize(tail); }

  /// May hold half as much again as `limit`, so that a flood is not trimmed on every chunk.
  void append(std::string_view bytes, std::size_t limit);

  /// For bytes that never arrived.
  void skip(std::int64_t bytes);

  /// Holds at most `limit` bytes afterwards.
  void shrink_to(std::size_t limit);

  /// As if the stream had begun there.
  CapturedOutput since(std::int64_t offset) const;

  /// Valid UTF-8 without terminal codes: at most `limit` bytes, mostly from the end, with the gap marked.
  Excerpt excerpt(std::size_t limit) const;

  /// The last line that has any text, for progress reports.
  std::string last_line() const;
};

}  // namespace sandbox

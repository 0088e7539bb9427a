// Paging through a job's captured output, searching it, and waiting for a pattern in it.
#pragma once

#include <memory>

#include "core/model/job.hpp"

namespace re2 {
class RE2;
}

namespace sandbox {

/// A caller's regular expression. It takes linear time, and `^` and `$` match at each line.
class OutputPattern {
 public:
  /// Throws INVALID_ARGUMENT, naming `argument`.
  OutputPattern(const std::string& argument, const std::string& expression);

  /// Terminal codes do not count.
  bool is_in(std::string_view bytes) const;
  std::optional<std::size_t> position_in(const std::string& text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

/// Which part of a job's output a caller wants to see.
struct OutputQuery {
  std::optional<OutputStream> stream;
  /// In bytes of the stream as it was written.
  std::optional<std::int64_t> offset;
  std::optional<OutputPattern> grep;
  std::int64_t context_lines = 0;
  std::optional<OutputPattern> wait_for;

  /// An offset belongs to one stream.
  bool covers(OutputStream one) const { return stream.value_or(offset ? OutputStream::out : one) == one; }
};

/// Whether `query.wait_for` is in the output that the query covers.
bool holds_awaited(const Job& job, const OutputQuery& query);
/// The same for `bytes`, which are about to be added to a stream, and the lines just before them.
bool brings_awaited(const Job& job, OutputStream stream, std::string_view bytes, const OutputQuery& query);

struct ShownOutput {
  Excerpt out;
  Excerpt err;
  /// Where the next page starts, if there is one or may come one.
  std::optional<std::int64_t> next_offset;
  /// Whether output that is there already was left for that page, and of which stream.
  std::optional<OutputStream> has_more;
  std::optional<std::int64_t> matching_lines;
  /// Whether `wait_for` was seen.
  std::optional<bool> matched;
};

/// About `limit` bytes of each stream at most.
ShownOutput show_output(const Job& job, const OutputQuery& query, std::size_t limit);

}  // namespace sandbox

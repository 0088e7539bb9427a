#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "project/results/test_report/failure.hpp"

namespace sandbox::test_report {

/// Reads what follows a `not ok`: a YAML block, whose keys differ by runner, or comments.
class TapDiagnostics {
 public:
  /// `indent` is the test point's.
  explicit TapDiagnostics(std::size_t indent) : indent_(indent) {}

  /// False if `line` is no part of the diagnostics.
  bool read_line(std::string_view line);

  /// The place and the message; the name is left to the caller.
  Failure failure;
  /// The point stands for a test file's process.
  bool is_process = false;
  /// tape wrote it, which names each test in a comment.
  bool is_tape = false;

 private:
  enum class Part { start, comments, yaml, end };
  enum class Block { none, other, message, diff, stack };

  void read_comment(std::string_view text);
  void read_key(std::string_view text, std::size_t indent);
  void read_block(std::string_view text);

  std::size_t indent_;
  Part part_ = Part::start;
  Block block_ = Block::none;
  std::size_t block_indent_ = 0;
  std::string file_;
  std::string line_;
};

}  // namespace sandbox::test_report

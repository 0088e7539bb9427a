#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "project/results/test_report/failure.hpp"

namespace sandbox::test_report {

/// Reads what follows a `not ok`: a YAML block, whose keys differ by runner, or comments.
class TapFailure : public Failure {
 public:
  TapFailure(std::string_view description, std::size_t indent) : description_(description), indent_(indent) {}

  /// `comment` is the last before the point, and `groups` are the names around it.
  void name_after(const std::string& comment, const std::string& groups);

  /// False if `line` is no part of the diagnostics.
  bool read_line(std::string_view line);

 private:
  enum class Part { start, comments, yaml, end };
  enum class Block { none, other, message, diff, stack };

  void read_comment(std::string_view text);
  void read_key(std::string_view text, std::size_t indent);
  void read_block(std::string_view text);

  std::string description_;
  std::size_t indent_;
  bool is_tape_ = false;
  Part part_ = Part::start;
  Block block_ = Block::none;
  std::size_t block_indent_ = 0;
  std::string named_file_;
  std::string named_line_;
};

}  // namespace sandbox::test_report

#include "project/results/test_report/parsers/tap_failure.hpp"

#include "core/base/text.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {

void TapFailure::name_after(const std::string& comment, const std::string& groups) {
  // tape names each test in a comment.
  const auto start = (is_tape_ && !comment.empty() ? comment + " > " : "") + groups;
  // Inside a test, a point is one assertion, and its description says what went wrong.
  if (message().empty() && !start.empty()) add_to_message(description_);
  rename(start + description_);
}

bool TapFailure::read_line(std::string_view line) {
  const auto text = trim(line);
  if (part_ == Part::yaml) {
    if (text.empty()) return true;
    const auto indent = line.find_first_not_of(' ');
    if (indent <= indent_) return false;
    const bool is_in_block = block_ != Block::none && indent > block_indent_;
    is_in_block ? read_block(text) : read_key(text, indent);
    return true;
  }
  if (part_ == Part::start && text == "---") {
    part_ = Part::yaml;
    return true;
  }
  static const Pattern structure(R"(^# (?:Subtest|\{ total|tests \d|time=))");
  if (part_ == Part::end || !text.starts_with('#') || structure.find(text)) return false;
  part_ = Part::comments;
  read_comment(text.substr(1));
  return true;
}

void TapFailure::read_comment(std::string_view text) {
  // As Bats and Perl put it.
  static const Pattern place(R"((?:in test file|^ *at) (\S+?),? line (\d+))");
  if (const auto found = place.find(text)) return locate(found[1], found[2]);
  add_to_message(text);
}

void TapFailure::read_key(std::string_view text, std::size_t indent) {
  static const Pattern entry(R"re(^(\w+): *(?:"(.*)"|(.*))$)re");
  static const Pattern number(R"(^\d+$)");
  block_ = Block::none;
  if (text == "...") part_ = Part::end;
  const auto found = entry.find(text);
  if (!found) return;
  const auto key = found[1];
  const auto value = found[2].empty() ? found[3] : found[2];
  const bool is_compared = key == "expected" || key == "actual";
  if (value.starts_with('|') || value.starts_with('>')) {
    block_indent_ = indent;
    block_ = key == "stack" ? Block::stack : key == "diff" ? Block::diff : Block::other;
    if (key == "message" || (is_compared && is_tape_)) block_ = Block::message;
    if (is_compared && is_tape_) add_to_message(std::string(key) + ":");
    return;
  }
  if (key == "operator") is_tape_ = true;
  // Such a point stands for a test file's process.
  if (key == "exitCode") is_error = true;
  if (key == "message") add_to_message(value);
  if (is_compared && is_tape_) add_to_message(text);
  if (key == "at") locate_from(value, *this);
  if (key == "fileName" || key == "file") named_file_ = value;
  if ((key == "lineNumber" || key == "line") && number.find(value)) named_line_ = value;
  if (!has_line() && !named_file_.empty() && !is_library(named_file_)) locate(named_file_, named_line_);
}

void TapFailure::read_block(std::string_view text) {
  const bool is_change = (text.starts_with('-') && !text.starts_with("--- ")) ||
                         (text.starts_with('+') && !text.starts_with("+++ "));
  if (block_ == Block::message || (block_ == Block::diff && is_change)) add_to_message(text);
  if (block_ == Block::stack && !has_line()) locate_from(text, *this);
}

}  // namespace sandbox::test_report

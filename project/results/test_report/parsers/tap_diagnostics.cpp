#include "project/results/test_report/parsers/tap_diagnostics.hpp"

#include "core/base/text.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {

bool TapDiagnostics::read_line(std::string_view line) {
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

void TapDiagnostics::read_comment(std::string_view text) {
  // As Bats and Perl put it.
  static const Pattern place(R"((?:in test file|^ *at) (\S+?),? line (\d+))");
  if (const auto found = place.find(text)) return failure.locate((*found)[1], (*found)[2]);
  failure.add_to_message(text);
}

void TapDiagnostics::read_key(std::string_view text, std::size_t indent) {
  static const Pattern entry(R"re(^(\w+): *(?:"(.*)"|(.*))$)re");
  static const Pattern number(R"(^\d+$)");
  block_ = Block::none;
  if (text == "...") part_ = Part::end;
  const auto found = entry.find(text);
  if (!found) return;
  const auto key = (*found)[1];
  const auto value = (*found)[2].empty() ? (*found)[3] : (*found)[2];
  const bool is_compared = key == "expected" || key == "actual";
  if (value.starts_with('|') || value.starts_with('>')) {
    block_indent_ = indent;
    block_ = key == "stack" ? Block::stack : key == "diff" ? Block::diff : Block::other;
    if (key == "message" || (is_compared && is_tape)) block_ = Block::message;
    if (is_compared && is_tape) failure.add_to_message(std::string(key) + ":");
    return;
  }
  if (key == "operator") is_tape = true;
  if (key == "exitCode") is_process = true;
  if (key == "message") failure.add_to_message(value);
  if (is_compared && is_tape) failure.add_to_message(text);
  if (key == "at") locate_from(value, failure);
  if (key == "fileName" || key == "file") file_ = value;
  if ((key == "lineNumber" || key == "line") && number.find(value)) line_ = value;
  if (!failure.has_line() && !file_.empty() && !is_library(file_)) failure.locate(file_, line_);
}

void TapDiagnostics::read_block(std::string_view text) {
  const bool is_change = (text.starts_with('-') && !text.starts_with("--- ")) ||
                         (text.starts_with('+') && !text.starts_with("+++ "));
  if (block_ == Block::message || (block_ == Block::diff && is_change)) failure.add_to_message(text);
  if (block_ == Block::stack && !failure.has_line()) locate_from(text, failure);
}

}  // namespace sandbox::test_report

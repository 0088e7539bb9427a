#include "project/results/test_report/parsers/traces.hpp"

#include "core/base/text.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {

void JavaTrace::read_line(std::string_view line) {
  const auto text = trim(line);
  if (text.starts_with("at ") && text.ends_with(')')) {
    in_stack_ = true;
    if (!has_line()) locate_from(text, *this);
  } else if (!in_stack_) {
    add_to_message(text);
  }
}

void JavaScriptError::read_line(std::string_view line) {
  const auto text = trim(line);
  if (line.starts_with("    ") && text.starts_with("at ")) {
    end_message();
    read_frame(text.substr(3));
  } else if (in_message_) {
    add_to_message(text);
  }
}

void JavaScriptError::read_frame(std::string_view frame) {
  if (found_frame_ || contains(frame, "node_modules/")) return;
  static const Pattern place(R"(^(?:.*? \(|async )?(.+):(\d+):\d+\)?(?: \{)?$)");
  const auto found = place.find(frame);
  if (!found || found[1].starts_with("node:")) return;
  locate(found[1], found[2]);
  found_frame_ = true;
}

void PythonTraceback::read_line(std::string_view line) {
  if (starts_at(line)) {
    part_ = Part::frames;
  } else if (line.empty()) {
    part_ = Part::outside;
  } else if (part_ == Part::message) {
    add_to_message(line);
  } else if (part_ == Part::frames && line.starts_with("  File \"")) {
    locate_from(line, *this);
  } else if (part_ == Part::frames && !line.starts_with(' ')) {
    replace_message(line);
    part_ = Part::message;
  }
}

void ProgramOutput::read_output(std::string_view line) {
  static const Pattern complaint(R"(\.\w+[:(]\d+\)?:(?:\d+:)? (.*(?i:fail|error|assert|expect).*))");
  const auto text = trim(line);
  if (stage_ == Stage::searching && starts_at(line)) stage_ = Stage::traceback;
  if (stage_ == Stage::traceback) {
    read_line(line);
  } else if (stage_ == Stage::assertion) {
    if (text.empty() || text.starts_with('[')) stage_ = Stage::explained;
    if (stage_ == Stage::assertion) add_to_message(text);
  } else if (stage_ == Stage::searching && !text.empty()) {
    const auto found = complaint.find(text);
    if (found && locate_from(text, *this)) stage_ = Stage::assertion;
    replace_message(stage_ == Stage::assertion || status_.empty() ? "" : status_ + ":");
    add_to_message(stage_ == Stage::assertion ? found[1] : text);
  }
}

}  // namespace sandbox::test_report

#include "project/results/test_report/parsers/javascript_error.hpp"

#include "core/base/text.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {

void JavaScriptError::read_line(std::string_view line) {
  const auto text = trim(line);
  if (line.starts_with("    ") && text.starts_with("at ")) {
    end_message();
    read_frame(text.substr(3));
  } else if (in_message_) {
    failure.add_to_message(text);
  }
}

void JavaScriptError::read_frame(std::string_view frame) {
  if (found_frame_ || frame.find("node_modules/") != std::string_view::npos) return;
  static const Pattern place(R"(^(?:.*? \(|async )?(.+):(\d+):\d+\)?(?: \{)?$)");
  const auto found = place.find(frame);
  if (!found || (*found)[1].starts_with("node:")) return;
  failure.locate((*found)[1], (*found)[2]);
  found_frame_ = true;
}

}  // namespace sandbox::test_report

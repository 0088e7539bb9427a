#pragma once

#include <string_view>

#include "core/base/text.hpp"
#include "project/results/test_report/failure.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {

/// Reads a printed Java exception: its message, then a stack whose first frame in the project is the place.
class JavaTrace {
 public:
  explicit JavaTrace(std::string_view test_name) : failure(test_name) {}

  void read_line(std::string_view line) {
    const auto text = trim(line);
    if (text.starts_with("at ") && text.ends_with(')')) {
      in_stack_ = true;
      if (!failure.has_line()) locate_from(text, failure);
    } else if (!in_stack_) {
      failure.add_to_message(text);
    }
  }

  Failure failure;

 private:
  bool in_stack_ = false;
};

}  // namespace sandbox::test_report

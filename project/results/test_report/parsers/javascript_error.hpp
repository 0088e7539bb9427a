#pragma once

#include <string_view>

#include "project/results/test_report/failure.hpp"

namespace sandbox::test_report {

/// Reads a printed JavaScript error: its message, then a stack whose first frame in the project is the place.
class JavaScriptError {
 public:
  explicit JavaScriptError(std::string_view test_name) : failure(test_name) {}

  void read_line(std::string_view line);
  /// For a stack that is printed apart from its message, and without "at".
  void read_frame(std::string_view frame);
  void end_message() { in_message_ = false; }

  Failure failure;

 private:
  bool in_message_ = true;
  bool found_frame_ = false;
};

}  // namespace sandbox::test_report

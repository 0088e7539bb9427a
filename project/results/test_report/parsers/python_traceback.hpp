#pragma once

#include <string_view>

#include "project/results/test_report/failure.hpp"

namespace sandbox::test_report {

/// Reads printed Python tracebacks. Of chained exceptions, and of the project's frames, the last counts.
class PythonTraceback {
 public:
  static bool starts_at(std::string_view line) { return line == "Traceback (most recent call last):"; }

  /// Lines before a traceback and after its message are passed over.
  void read_line(std::string_view line, Failure& failure);

 private:
  enum class Part { outside, frames, message };
  Part part_ = Part::outside;
};

}  // namespace sandbox::test_report

#pragma once

#include <string>
#include <string_view>

#include "project/results/test_report/failure.hpp"

// Failures that take their message and their place from the lines of a printed exception.
namespace sandbox::test_report {

/// Its message, then a stack whose first frame in the project is the place.
class JavaTrace : public Failure {
 public:
  using Failure::Failure;

  void read_line(std::string_view line);

 private:
  bool in_stack_ = false;
};

/// Its message, then a stack whose first frame outside Node and `node_modules` is the place.
class JavaScriptError : public Failure {
 public:
  using Failure::Failure;

  void read_line(std::string_view line);
  /// For a stack that is printed apart from its message, and without "at".
  void read_frame(std::string_view frame);
  void end_message() { in_message_ = false; }

 private:
  bool in_message_ = true;
  bool found_frame_ = false;
};

/// Of chained exceptions, and of the project's frames, the last counts.
class PythonTraceback : public Failure {
 public:
  using Failure::Failure;

  static bool starts_at(std::string_view line) { return line == "Traceback (most recent call last):"; }

  /// Lines before a traceback and after its message are passed over.
  void read_line(std::string_view line);

 private:
  enum class Part { outside, frames, message };
  Part part_ = Part::outside;
};

/// What a test program printed, whatever its framework. Its first complaint with a place is the cause, or
/// else its last line.
class ProgramOutput : public PythonTraceback {
 public:
  /// `status` is such as "Timeout", and is empty if the program only gave a bad exit code.
  ProgramOutput(std::string_view name, std::string_view status)
      : PythonTraceback(name, status), status_(status) {}

  void read_output(std::string_view line);

 private:
  enum class Stage { searching, assertion, traceback, explained };
  std::string status_;
  Stage stage_ = Stage::searching;
};

}  // namespace sandbox::test_report

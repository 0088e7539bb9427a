#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace sandbox::test_report {

/// Turns a byte stream into the lines that a terminal would show. Only the start of a long line is kept.
class LineSplitter {
 public:
  explicit LineSplitter(std::function<void(std::string_view)> on_line) : on_line_(std::move(on_line)) {}

  void feed(std::string_view bytes);
  /// Delivers a last line that has no newline.
  void finish();

 private:
  void return_carriage();
  void end_line();

  std::function<void(std::string_view)> on_line_;
  /// The bytes since the last carriage return or newline.
  std::string incoming_;
  /// The line so far, which stands unless more text overwrites it.
  std::string shown_;
};

}  // namespace sandbox::test_report

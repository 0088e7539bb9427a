#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/model/test_summary.hpp"

namespace sandbox::test_report {

/// One failure, pieced together from the lines that describe it. No field outgrows its limit.
class Failure {
 public:
  Failure() = default;
  explicit Failure(std::string_view name, std::string_view message = {}, std::string_view file = {},
                   std::string_view line = {}) {
    rename(name);
    add_to_message(message);
    locate(file, line);
  }

  void rename(std::string_view name);
  const std::string& name() const { return name_; }

  /// Lines are joined, and each run of white space becomes one space.
  void add_to_message(std::string_view line);
  void replace_message(std::string_view line);
  const std::string& message() const { return message_; }

  /// `line` is digits, or empty if unknown.
  void locate(std::string_view file, std::string_view line = {});
  bool has_line() const { return line_ > 0; }
  /// For runners that give only a file's name.
  void place_in(std::string_view package);

  /// Valid UTF-8, with an ellipsis wherever something was cut.
  TestFailure to_test_failure() const;

  /// It is no test's, but kept tests from running. `FailureLog::add` goes by this.
  bool is_error = false;

 private:
  std::string name_;
  std::string message_;
  std::string file_;
  std::int64_t line_ = 0;
  std::string package_;
  bool is_from_top_ = false;
};

}  // namespace sandbox::test_report

#pragma once

#include <string_view>

#include "project/results/test_report/failure.hpp"

namespace sandbox::test_report {

/// Whether `path` is in a language's runtime or an installed package, where no fix belongs.
bool is_library(std::string_view path);

/// If `line` names a line of the project's source, as a stack frame of Java, Python or JavaScript or as
/// `file.ext:12`, that becomes the failure's place.
bool locate_from(std::string_view line, Failure& failure);

/// The same for a line of a goroutine's stack.
bool locate_go_frame(std::string_view line, Failure& failure);

/// testify's trace and test name, which would keep equal messages apart.
inline bool is_testify_label(std::string_view text) {
  return text.starts_with("Error Trace:") || text.starts_with("Test: ");
}

}  // namespace sandbox::test_report

#pragma once

#include <map>
#include <string>
#include <string_view>

namespace sandbox::environment {

/// The variables that a Dockerfile has set so far. Its functions give values (see values.hpp), and throw
/// `BadInstruction`. Any other variable is left for the image to fill in, but counts as unset in
/// `${NAME:-word}`.
struct DockerfileScope {
  char escape = '\\';
  std::map<std::string, std::string> values;

  /// Takes out quotes and escapes, and fills in variables.
  std::string expand(std::string_view word) const;
  /// Quotes stay.
  std::string expand_heredoc(std::string_view text) const;
};

}  // namespace sandbox::environment

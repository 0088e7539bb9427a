#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sandbox::test_report {

/// One simple command of a shell text.
struct ShellStep {
  /// How it is joined to the step before it. A new line and `&` count as `;`.
  enum class Join { sequence, on_success, on_failure, pipe };

  Join join = Join::sequence;
  /// Without quotes and redirections. Nothing is expanded.
  std::vector<std::string> words;
  bool writes_file = false;
};

/// Good enough to tell which programs a command starts, and never used to run one. Brackets are dropped, and
/// reading stops at a here-document, which becomes a step whose only word is `<<`.
std::vector<ShellStep> split_into_steps(std::string_view text);

}  // namespace sandbox::test_report

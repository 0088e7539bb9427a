#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sandbox::test_report {

struct EarlierRun {
  std::string command;
  /// How many tests it counted.
  std::int64_t tests = 0;
};

/// The earlier command that a test run with none should repeat, in place of the `detected` one. It is the
/// one that counted the most tests, and never one that is known to run a part of what `detected` would.
/// `earlier` is newest first, and `manifest` is the text of `package.json`.
std::optional<EarlierRun> choose_default_command(const std::vector<EarlierRun>& earlier,
                                                 const std::optional<std::string>& detected,
                                                 const std::string& manifest);

}  // namespace sandbox::test_report

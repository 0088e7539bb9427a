#pragma once

#include <optional>
#include <string_view>

namespace sandbox::test_report {

/// A line of one task, in the output of a tool that runs several at once.
struct PrefixedLine {
  /// Tells tasks apart.
  std::string_view prefix;
  std::string_view package;
  std::string_view text;
};

/// Knows `pnpm -r`, Turborepo, `yarn workspaces foreach` and concurrently.
std::optional<PrefixedLine> split_prefix(std::string_view line);

}  // namespace sandbox::test_report

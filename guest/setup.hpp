#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "guest/messages.hpp"
#include "guest/workspace.hpp"

namespace sandbox::guest {

/// Where, as whom and with which variables commands run.
struct Setup {
  explicit Setup(const wire::Hello& hello);

  const Workspace& tree(wire::Tree which) const;

  Workspace workspace;
  std::optional<Workspace> artifacts;
  /// Without `HOME` where that follows the user.
  std::map<std::string, std::string> environment;
  /// Those of them that the request passed, as `NAME=value`.
  std::vector<std::string> passed_variables;
  /// Zero for none.
  std::chrono::milliseconds idle_limit;
};

/// Refuses a user that the image lacks, or that the guest has too few capabilities to become.
Account usable_account(const std::string& user);

/// Supplies what a bare or damaged root lacks: `localhost`, `/tmp`, and the `/dev/null` that an engine's exec
/// needs.
void repair_root();

}  // namespace sandbox::guest

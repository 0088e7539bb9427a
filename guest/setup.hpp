#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "guest/edit_ledger.hpp"
#include "guest/network.hpp"
#include "guest/shared/messages.hpp"
#include "guest/workspace.hpp"

namespace sandbox::guest {

/// Where, as whom and with which variables commands run.
struct Setup {
  Setup(const wire::Hello& hello, wire::Share share, const wire::Network& first_network);

  /// Keeps them over a restart. With none, it takes up those that it has kept.
  void pass(const std::vector<std::string>& variables);
  const Workspace& tree(wire::Tree which) const;

  Workspace workspace;
  TrueTimes times{workspace};
  EditLedger edits{workspace, times};
  std::optional<Workspace> artifacts;
  Workspace root;
  Network network;
  /// With the server's defaults, and without `HOME` where that follows the user.
  Variables image_variables;
  /// Those that the creation passed, as `NAME=value`.
  std::vector<std::string> passed_variables;
  /// Zero for none.
  std::chrono::milliseconds idle_limit;
  /// As in `wire::Share`.
  std::uint32_t cores;
};

/// Supplies what a bare or damaged root lacks: `localhost`, `/tmp`, and the `/dev/null` that an engine's exec
/// needs.
void repair_root();

}  // namespace sandbox::guest

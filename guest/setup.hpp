#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "guest/edit_ledger.hpp"
#include "guest/shared/messages.hpp"
#include "guest/workspace.hpp"

namespace sandbox::guest {

using Variables = std::map<std::string, std::string>;

/// Takes `NAME=value`.
void set_variable(Variables& variables, std::string_view variable);

/// Where, as whom and with which variables commands run.
struct Setup {
  Setup(const wire::Hello& hello, wire::Share share);

  const Workspace& tree(wire::Tree which) const;

  Workspace workspace;
  EditLedger edits{workspace};
  std::optional<Workspace> artifacts;
  /// Without `HOME` where that follows the user.
  Variables environment;
  /// The image's `PATH`, also where the request passed another.
  std::string image_path;
  /// Those of them that the request passed, as `NAME=value`.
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

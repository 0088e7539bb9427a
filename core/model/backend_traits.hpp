#pragma once

#include <optional>
#include <string_view>

namespace sandbox {

/// How a backend differs from a container engine, which the defaults describe. Other code asks this, and
/// never which backend is in use.
struct BackendTraits {
  /// Otherwise a sandbox that is started again keeps only its workspace.
  bool restart_keeps_all_files = true;
  bool has_named_networks = true;
  /// Whether it may run sandboxes under something like gVisor, though the settings name no runtime.
  bool may_choose_runtime = false;
  /// For `doctor`, if there is no such limit to try: why, and what to do.
  std::optional<std::string_view> why_no_process_limit;
  /// For `doctor`, if an offline sandbox keeps its interface: what making one has proved instead.
  std::optional<std::string_view> proof_of_no_network;
};

}  // namespace sandbox

#pragma once

#include "backends/host/layout.hpp"

// Decides which of the machine's files a sandbox sees. Nothing is seen unless a rule here names it.
namespace sandbox::host {

/// The system's programs and libraries, the toolchains on the server's `PATH`, the operator's paths, and the
/// interpreters of the virtual environments among `lent`.
Layout choose_layout(const SandboxRef& ref, const std::vector<LentFolder>& lent, const Settings& settings);

/// What a folder on the `PATH` has beside programs and their parts.
Strings find_non_programs(const std::string& folder, const std::string& home);

}  // namespace sandbox::host

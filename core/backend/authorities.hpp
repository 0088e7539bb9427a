#pragma once

#include <string>

#include "core/model/settings.hpp"

namespace sandbox {

/// In PEM, the certificates that this machine trusts beyond those that its distribution ships. It reads them
/// once, and never throws for a file that cannot be used.
std::string extra_authorities(const Settings& settings);

/// The same, read afresh, of a system whose folders lie under `root`.
std::string read_extra_authorities(const Settings& settings, const std::string& root);

}  // namespace sandbox

#pragma once

#include <string>

#include "core/model/settings.hpp"

namespace sandbox {

/// In PEM, the certificates that this machine trusts beyond those that its distribution ships. It never
/// throws for a file that cannot be used. The system's folders lie under `root`.
std::string read_extra_authorities(const Settings& settings, const std::string& root);

}  // namespace sandbox

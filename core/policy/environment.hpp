#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/credential_names.hpp"
#include "core/model/settings.hpp"

namespace sandbox {

/// As `looks_like_credential`, but a variable that only gives the path of certificates is none.
bool is_credential(std::string_view name, const std::string& value);

/// Turns `NAME` and `NAME=value` entries into a sandbox's variables, and warns of each that it drops.
Environment choose_environment(const std::vector<std::string>& allowlist, const Settings& settings,
                               std::vector<std::string>& warnings);

}  // namespace sandbox

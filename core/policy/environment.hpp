#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/settings.hpp"

namespace sandbox {

/// A pattern. The official database images do not start without a password or one of these, which hold none.
inline constexpr const char* kPasswordFreeSwitches =
    "(POSTGRES_HOST_AUTH_METHOD|MYSQL_ALLOW_EMPTY_PASSWORD|MARIADB_ALLOW_EMPTY_ROOT_PASSWORD)";

/// Whether a variable or a log field of this name probably holds a credential.
bool looks_like_credential(std::string_view name);

/// As that, but a variable that only gives the path of certificates is none.
bool is_credential(std::string_view name, const std::string& value);

/// Turns `NAME` and `NAME=value` entries into a sandbox's variables, and warns of each that it drops.
Environment choose_environment(const std::vector<std::string>& allowlist, const Settings& settings,
                               std::vector<std::string>& warnings);

}  // namespace sandbox

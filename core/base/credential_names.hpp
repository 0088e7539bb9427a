#pragma once

#include <string_view>

namespace sandbox {

/// A pattern. The official database images do not start without a password or one of these, which hold none.
inline constexpr const char* kPasswordFreeSwitches =
    "(POSTGRES_HOST_AUTH_METHOD|MYSQL_ALLOW_EMPTY_PASSWORD|MARIADB_ALLOW_EMPTY_ROOT_PASSWORD)";

/// Whether a variable or a log field of this name probably holds a credential.
bool looks_like_credential(std::string_view name);

}  // namespace sandbox

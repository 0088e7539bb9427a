#pragma once

#include <string>
#include <string_view>

// People keep a registry's login in a project's settings for its package manager, which an install needs.
namespace sandbox {

/// Whether it is such a file, as `.npmrc` is.
bool may_hold_logins(std::string_view path);

/// The text of such a file, as a sandbox gets it.
std::string without_logins(std::string_view path, std::string_view text);

/// Whether any text has a web address with a login written out in it.
bool has_login_in_address(const std::string& text);

}  // namespace sandbox
